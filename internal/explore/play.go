package explore

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
)

// A script is configs that are applied in turn, beginning with nothing.
type script []cty.Value

// A symptom is something that went wrong at one step of a script.
type symptom struct {
	class Class
	step  int
	// differences say where, the first being to blame. There may be none.
	differences []difference
	// message is the provider's error, if that is part of it.
	message string
	// lost says that the state no longer leads to the resource.
	lost bool
}

// An outcome is what came of a script.
type outcome struct {
	symptoms []symptom
	// settled counts the steps after which the plan was empty.
	settled int
	// refusal is the error of the step after those, if the provider or the server said no.
	refusal error
	// slow says that the step was given up.
	slow bool
	// created is the state after the first step, if that settled.
	created engine.State
}

// isClean reports whether nothing happened that could have left the server in disorder.
func (o outcome) isClean() bool {
	upsets := func(s symptom) bool { return s.class != ImportReplaces && s.class != PerpetualDiff }
	return o.refusal == nil && !o.slow && !slices.ContainsFunc(o.symptoms, upsets)
}

// A player plays one script.
type player struct {
	*stage
	outcome
	script script
	step   int
	state  engine.State
	traces traces
}

// play applies a script until something goes wrong, and then destroys what it has made.
func (s *stage) play(configs script) outcome {
	p := &player{stage: s, script: configs}
	defer func() { s.clear(p.traces, p.isClean()) }()
	for ; p.step < len(configs) && s.ctx.Err() == nil && p.playStep(); p.step++ {
		p.settled++
	}
	return p.outcome
}

// playStep reports whether the script can go on.
func (p *player) playStep() bool {
	config := p.script[p.step]
	plan, err := p.plan(p.state, config)
	switch {
	case err != nil:
		p.fail(err, config)
		return false
	case plan.Action == engine.Replace:
		return false // it would show no more than a create and a destroy
	case plan.Action == engine.NoOp:
		return true
	}
	before := p.state
	if err := p.apply(plan); err != nil {
		if p.fail(err, config); p.refusal != nil && before.Exists() {
			p.checkFailure(before)
		}
		return false
	}
	if !p.checkNextPlan() {
		return false
	}
	if p.step == 0 {
		p.created = p.state
		p.checkImport()
	}
	return true
}

func (p *player) plan(state engine.State, config cty.Value) (plan engine.Plan, err error) {
	err = p.call(func(ctx context.Context) error {
		plan, err = p.driver.Plan(ctx, state, config)
		return err
	})
	return plan, err
}

func (p *player) apply(plan engine.Plan) error {
	p.legacy = plan.Legacy
	return p.call(func(ctx context.Context) error {
		result, err := p.driver.Apply(ctx, plan)
		p.state = result.State
		p.traces.note(ctx, plan, result.State, err)
		p.noteSecrets(result.State.Value)
		var inconsistency *engine.Inconsistency
		if errors.As(err, &inconsistency) && result.State.Exists() {
			p.noteReadBack(plan.Config, result.State)
			return inconsistent{inconsistency, p.root.differencesAt(inconsistency.Paths, sides{plan.Config, plan.Planned, result.State.Value})}
		}
		return err
	})
}

// inconsistent is an [engine.Inconsistency] with the values that disagree.
type inconsistent struct {
	error
	differences []difference
}

func (e inconsistent) Unwrap() error { return e.error }

// fail notes the error of a call as a symptom if the provider is at fault, or else as a refusal.
func (p *player) fail(err error, config cty.Value) {
	var crash *engine.Crash
	var inconsistency *engine.Inconsistency
	var detailed inconsistent
	errors.As(err, &detailed)
	switch {
	case errors.Is(err, errSlow):
		p.slow = true
	case errors.As(err, &crash):
		p.note(symptom{class: Crash, message: p.safe(crash.Cause, config)})
	case errors.As(err, &inconsistency), errors.Is(err, engine.ErrInconsistentPlan), errors.Is(err, engine.ErrInvalidPlan):
		p.note(symptom{class: InconsistentResult, differences: detailed.differences, message: err.Error()})
	default:
		p.refusal = err
	}
}

func (p *player) note(s symptom) {
	s.step = p.step
	p.symptoms = append(p.symptoms, s)
}

// replan refreshes and plans the step's config, and returns what that would change.
func (p *player) replan() (plan engine.Plan, differences []difference, err error) {
	config := p.script[p.step]
	if p.state, err = p.refresh(p.state); err != nil {
		return plan, nil, err
	}
	if plan, err = p.plan(p.state, config); err != nil || !p.state.Exists() {
		return plan, nil, err
	}
	return plan, p.differencesOf(plan), nil
}

// checkNextPlan reports whether the plan after an apply is empty. If not, it applies once
// more, to learn whether that helps.
func (p *player) checkNextPlan() bool {
	plan, differences, err := p.replan()
	if err != nil {
		if p.fail(err, plan.Config); p.refusal != nil {
			p.refusal = nil
			p.note(symptom{class: BrokenRefresh, message: p.safe(err.Error(), p.script[p.step])})
		}
		return false
	}
	if !p.state.Exists() {
		p.note(symptom{class: PerpetualReplace, lost: true})
		return false
	}
	if p.step == 0 || len(differences) == 0 {
		p.noteReadBack(plan.Config, p.state)
	}
	if len(differences) == 0 {
		return true
	}
	found := symptom{class: PerpetualDiff, differences: differences}
	switch {
	case p.step > 0:
		found.class = UpdateIgnored
	case plan.Action == engine.Replace:
		found.class = PerpetualReplace
	}
	if p.apply(plan) == nil {
		if _, left, err := p.replan(); err == nil && p.state.Exists() && len(left) == 0 {
			found.class = SecondApply
		}
	}
	p.note(found)
	return false
}

// checkFailure looks at what a failed update has left in state. before is the state that it began with.
func (p *player) checkFailure(before engine.State) {
	message := p.safe(p.refusal.Error(), p.script[p.step])
	truth, err := p.refresh(before)
	if err != nil || !truth.Exists() {
		return
	}
	// The apply may have failed after the change was made.
	if fromBefore, err := p.plan(truth, p.script[p.step]); err != nil || len(p.differencesOf(fromBefore)) == 0 {
		return
	}
	_, differences, err := p.replan()
	switch {
	case errors.Is(err, errSlow):
	case err != nil || !p.state.Exists():
		if _, err := p.plan(p.state, p.script[p.step-1]); err != nil || !p.state.Exists() || p.unreadable() {
			p.note(symptom{class: HiddenFailure, message: message, lost: true})
		}
	case len(differences) == 0:
		p.note(symptom{class: HiddenFailure, message: message})
	}
}

func (p *player) unreadable() bool {
	_, err := p.refresh(p.state)
	return err != nil
}

// checkImport imports what the step has made, and plans the same config.
func (p *player) checkImport() {
	id, err := p.importID(p.state)
	var imported engine.State
	if err == nil {
		err = p.call(func(ctx context.Context) (err error) {
			imported, err = p.driver.Import(ctx, id)
			return err
		})
	}
	var plan engine.Plan
	if err == nil {
		p.noteSecrets(imported.Value)
		plan, err = p.plan(imported, p.script[0])
	}
	if crash := (*engine.Crash)(nil); errors.As(err, &crash) {
		p.note(symptom{class: Crash, message: p.safe("at an import, "+crash.Cause, p.script[0])})
	}
	if err != nil {
		p.importError = err
		return
	}
	p.imports++
	for _, d := range p.root.differencesAt(plan.Replace, sides{plan.Config, plan.Planned, imported.Value}) {
		p.note(symptom{class: ImportReplaces, differences: []difference{d}})
	}
}

// checkServer reports whether the config still applies as it is. If not, it repairs the server.
func (s *stage) checkServer() bool {
	for i, repair := range []func() error{s.rebuild, s.reset, nil} {
		out := s.play(script{s.base})
		if out.settled > 0 || s.ctx.Err() != nil {
			return i == 0
		}
		if repair == nil {
			break
		}
		if err := repair(); err != nil {
			s.obstacle = "a change spoiled the server, and " + s.safe(err.Error())
			return false
		}
	}
	s.obstacle = "a change spoiled the server, and the reset did not help"
	return false
}
