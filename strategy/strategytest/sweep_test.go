package strategytest_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/sweepsize"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

func boxConfig(size string, disk int, label, want string) string {
	return fmt.Sprintf("size = %q\ndisk = %d\nlabel = %q\nwant = %q", size, disk, label, want)
}

var smallBox = boxConfig("s", 10, "a", "")

func TestSweepOtherClouds(t *testing.T) {
	t.Parallel()
	for _, cloud := range []struct {
		name         string
		planner      strategy.Planner[*box]
		disk         int // what the disk can become in place
		stop         string
		irreversible []string
	}{
		{"deallocating", deallocating(), 20, "deallocated", nil},
		{"confirming", confirming(), 10, "stopped", []string{"confirm"}},
		{"self-starting", selfStarting(), 20, "stopped", []string{"change type"}},
	} {
		for change, after := range map[string]string{
			"label":         boxConfig("s", 10, "b", ""),
			"size":          boxConfig("l", 10, "a", ""),
			"all":           boxConfig("l", cloud.disk, "b", ""),
			"all and stop":  boxConfig("l", cloud.disk, "b", cloud.stop),
			"all and start": boxConfig("l", cloud.disk, "b", "running"),
		} {
			for _, found := range []strategy.Power{strategy.Running, strategy.Stopped} {
				t.Run(fmt.Sprintf("%s/%s/%s", cloud.name, change, found), func(t *testing.T) {
					t.Parallel()
					count := strategytest.Sweep{
						Resource: cloud.planner.MustAttach(boxResource()), Before: smallBox, After: after,
						Cloud: boxCloud(found), Irreversible: cloud.irreversible, Sample: sweepsize.Sample(10),
					}.Run(t)
					assert.GreaterOrEqual(t, count.Singles, 10)
					assert.GreaterOrEqual(t, count.Slow, 3)
				})
			}
		}
	}
}

// neverStarts is a box whose author forgot that a failed update must start it.
type neverStarts struct {
	*box
	failed *bool
}

func (m neverStarts) SetPower(ctx context.Context, to strategy.Power) error {
	if to == strategy.Running && *m.failed {
		return nil
	}
	return m.box.SetPower(ctx, to)
}

func TestSweepFindsBrokenPromises(t *testing.T) {
	t.Parallel()
	with := func(edit func(*strategy.Step[*box], *schema.Resource)) *schema.Resource {
		p, r := deallocating(), boxResource()
		edit(&p.Steps[0], r)
		return p.MustAttach(r)
	}
	noRestart := strategy.Planner[neverStarts]{
		Table: deallocating().Table,
		Steps: []strategy.Step[neverStarts]{{
			Name: "update", For: []string{"size", "disk", "label"},
			Do: func(ctx context.Context, m neverStarts, cs strategy.Changes) error {
				err := patch(ctx, m.box, cs)
				*m.failed = err != nil
				return err
			},
			Undo: func(ctx context.Context, m neverStarts, cs strategy.Changes) error {
				return patch(ctx, m.box, cs.Reverse())
			},
		}},
		Open: func(_ context.Context, _ string, meta any) (neverStarts, error) {
			return neverStarts{meta.(*box), new(bool)}, nil
		},
	}
	nothing := func(context.Context, *box, strategy.Changes) error { return nil }
	for _, tt := range []struct {
		name, after string
		resource    *schema.Resource
		want        string
	}{
		{"no undo", "", with(func(s *strategy.Step[*box], _ *schema.Resource) { s.Undo = nil }), "not undone: update"},
		{"an undo that does nothing", "", with(func(s *strategy.Step[*box], _ *schema.Resource) { s.Undo = nothing }), "size was to be left or put back"},
		{"no restart", "", noRestart.MustAttach(boxResource()), "found running and is left stopped"},
		{"a step that does nothing", "", with(func(s *strategy.Step[*box], _ *schema.Resource) { s.Do = nothing }), "state is not|does not converge"},
		{"a read that hides its error", "", with(func(_ *strategy.Step[*box], r *schema.Resource) {
			read := r.ReadContext
			r.ReadContext = func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
				if read(ctx, d, meta).HasError() {
					return diag.FromErr(d.Set("label", "unread"))
				}
				return nil
			}
		}), `state is not what the cloud has, at label`},
		{"a call that drops its context", "", with(func(s *strategy.Step[*box], _ *schema.Resource) {
			s.Do = func(_ context.Context, b *box, cs strategy.Changes) error { return patch(context.Background(), b, cs) }
		}), "patch has no deadline"},
		{"a step that leaves the machine down with no fault at all", boxConfig("s", 10, "b", ""), with(func(s *strategy.Step[*box], _ *schema.Resource) {
			s.Do = func(ctx context.Context, b *box, cs strategy.Changes) error {
				b.power = strategy.Stopped
				return patch(ctx, b, cs)
			}
		}), `with faults \[\]:\s+- the machine was found running and is left stopped`},
		{"no update to sweep", smallBox, with(func(*strategy.Step[*box], *schema.Resource) {}), "After plans no-op"},
		{"no resource", "", nil, "needs a Resource"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			if tt.after == "" {
				tt.after = boxConfig("l", 10, "a", "")
			}
			c := &complaints{TB: t}
			strategytest.Sweep{Resource: tt.resource, Before: smallBox, After: tt.after, Cloud: boxCloud(strategy.Running)}.Run(c)
			assert.Regexp(t, tt.want, c.text)
		})
	}
}

func TestSweepSeesTheDeadlineThatTheSDKSets(t *testing.T) {
	t.Parallel()
	r := boxResource()
	timedOut := false
	r.UpdateContext = func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		b := meta.(*box)
		err := b.write(ctx, "relabel", func() error {
			b.values["label"] = d.Get("label").(string)
			return nil
		})
		timedOut = timedOut || errors.Is(err, context.DeadlineExceeded)
		return append(diag.FromErr(err), r.ReadContext(ctx, d, meta)...)
	}
	c := &complaints{TB: t}
	strategytest.Sweep{Resource: r, Before: smallBox, After: boxConfig("s", 10, "b", ""), Cloud: boxCloud(strategy.Running)}.Run(c)
	assert.True(t, timedOut)
	assert.NotContains(t, c.text, "no deadline")
}

func TestSweepExcusesOnlyWhatAnIrreversibleStepHolds(t *testing.T) {
	t.Parallel()
	p := deallocating()
	p.Steps = []strategy.Step[*box]{
		{Name: "label", For: []string{"label"}, Do: patch, Before: []string{"update"}},
		{Name: "update", For: []string{"size", "disk"}, Do: patch, Settle: settleValues},
	}
	c := &complaints{TB: t}
	strategytest.Sweep{
		Resource: p.MustAttach(boxResource()), Before: smallBox, After: boxConfig("l", 10, "b", ""),
		Cloud: boxCloud(strategy.Running), Irreversible: []string{"label"},
	}.Run(c)
	assert.Contains(t, c.text, "not undone: update")
}

type handlerTransport struct{ http.HandlerFunc }

func (h handlerTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, req)
	return w.Result(), nil
}

func TestSweepThroughTransport(t *testing.T) {
	t.Parallel()
	statuses := map[int]int{}
	var client *http.Client
	post := func(ctx context.Context, _ *box, cs strategy.Changes) error {
		body := "Action=Label&Value=" + strategy.As[string](cs.At("label").New)
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://127.0.0.1/", strings.NewReader(body))
		require.NoError(t, err)
		resp, err := client.Do(req)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		statuses[resp.StatusCode]++
		if message, _ := io.ReadAll(resp.Body); resp.StatusCode != http.StatusOK {
			return fmt.Errorf("%s", message)
		}
		return nil
	}
	p := confirming()
	p.Steps[0].Do, p.Steps[0].Undo = post, strategy.Reverse(post)
	count := strategytest.Sweep{
		Resource: p.MustAttach(boxResource()), Before: smallBox, After: boxConfig("s", 10, "b", ""),
		Cloud: func(f *strategytest.Faults) strategytest.Cloud {
			cloud := boxCloud(strategy.Running)(f)
			server := handlerTransport{func(_ http.ResponseWriter, r *http.Request) {
				assert.NoError(t, r.ParseForm())
				body, _ := io.ReadAll(r.Body)
				cloud.Meta.(*box).values["label"] = strings.TrimPrefix(string(body), "Action=Label&Value=")
			}}
			client = &http.Client{Transport: f.Transport(server, strategytest.Reply{Status: 403, Body: "no"}, strategytest.Reply{Status: 429, Body: "slow down"})}
			return cloud
		},
	}.Run(t)
	assert.Equal(t, 2, count.Calls, "the write, then the read")
	assert.Equal(t, 10, count.Singles)
	assert.Positive(t, count.Pairs)
	assert.Positive(t, statuses[403])
	assert.Positive(t, statuses[429])
}
