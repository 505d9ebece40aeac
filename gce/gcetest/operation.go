package gcetest

import (
	"encoding/json"
	"fmt"
	"regexp"

	"google.golang.org/api/compute/v1"
)

func nothing() *failure { return nil }

var uuidPattern = regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)

const zeroUUID = "00000000-0000-0000-0000-000000000000"

// operate checks a write and begins it.
func (c *Cloud) operate(r *request) (*compute.Operation, *failure) {
	key := requestKey{r.project, r.Action, r.path(), r.Params.Get("requestId")}
	if key.id != "" && (key.id == zeroUUID || !uuidPattern.MatchString(key.id)) {
		return nil, invalid("requestId", key.id, "Must be a valid UUID other than the zero UUID.")
	}
	if op := c.requests[key]; op != nil {
		r.Repeated = true
		return op, nil
	}
	w, f := r.route.write(c, r)
	if f != nil {
		return nil, f
	}

	op := c.newOperation(r, w)
	if key.id != "" {
		op.ClientOperationId = key.id
		c.requests[key] = op
	}
	done := func(f *failure) {
		op.Status, op.Progress, op.EndTime = "DONE", 100, c.timestamp()
		if f != nil {
			r.Code = f.record(op)
		}
	}
	switch checked := c.revision; {
	case r.doom != nil:
		c.after(c.opts.OperationTime, func() { done(r.doom) })
	case w.run != nil:
		w.run(done)
	default:
		c.after(c.opts.OperationTime, func() {
			if c.revision != checked { // other work got in first
				if w, f = r.route.write(c, r); f != nil {
					done(f)
					return
				}
			}
			if w.run != nil {
				w.run(done)
				return
			}
			done(w.commit())
		})
	}
	return op, nil
}

func (c *Cloud) newOperation(r *request, w work) *compute.Operation {
	id, now := c.newID(), c.timestamp()
	name := fmt.Sprintf("operation-%d-%x", c.now.UnixMilli(), id)
	path := r.zonal("operations", name)
	op := &compute.Operation{
		Kind:          "compute#operation",
		Id:            id,
		Name:          name,
		SelfLink:      base + path,
		Zone:          base + r.zonePath(),
		OperationType: r.method(),
		TargetLink:    base + w.target,
		TargetId:      w.targetID,
		Status:        "RUNNING",
		InsertTime:    now,
		StartTime:     now,
	}
	c.operations[path] = op
	return op
}

func getOperation(c *Cloud, r *request) (json.Marshaler, *failure) {
	op := c.operations[r.path()]
	if op == nil {
		return nil, notFound(r.path())
	}
	return op, nil
}
