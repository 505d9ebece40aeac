package gcetest

import (
	"cmp"
	"net/http"
	"slices"
	"time"
)

// takeFault returns the fault that strikes call, if any, and counts it. It must
// be called without the lock.
func (c *Cloud) takeFault(call Call) *Fault {
	c.mu.Lock()
	faults := slices.Clone(c.faults)
	c.mu.Unlock()
	for _, f := range faults {
		if f.Action != "" && f.Action != call.Action || f.Mode == FailOperation && !call.Mutates {
			continue
		}
		if (f.Match == nil || f.Match(call)) && c.spend(f) {
			return f
		}
	}
	return nil
}

// spend uses f once, unless another request has used it up meanwhile.
func (c *Cloud) spend(f *Fault) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.Index(c.faults, f)
	if i < 0 {
		return false
	}
	if f.Count == 1 {
		c.faults = slices.Delete(c.faults, i, i+1)
	} else if f.Count > 1 {
		f.Count--
	}
	return true
}

var reasons = map[int]string{
	http.StatusBadRequest:         "badRequest",
	http.StatusUnauthorized:       "authError",
	http.StatusForbidden:          "forbidden",
	http.StatusNotFound:           "notFound",
	http.StatusConflict:           "alreadyExists",
	http.StatusPreconditionFailed: "conditionNotMet",
	http.StatusTooManyRequests:    "rateLimitExceeded",
}

func (f *Fault) failure() *failure {
	status := cmp.Or(f.Status, http.StatusBadRequest)
	return &failure{
		status:  status,
		reason:  cmp.Or(f.Code, reasons[status], "backendError"),
		code:    f.Code,
		message: cmp.Or(f.Message, "Injected fault."),
	}
}

// charge counts r against its rate quota.
func (c *Cloud) charge(r *request) *failure {
	if c.opts.RequestsPerMinute <= 0 {
		return nil
	}
	key := quotaKey{r.project, "Read requests"}
	if r.route.write != nil {
		key.group = "Queries"
	} else if r.collection == "operations" {
		key.group = "Operation read requests"
	}
	use := c.usage[key]
	if minute := c.now.Truncate(time.Minute); !use.minute.Equal(minute) {
		use = quotaUse{minute: minute}
	}
	use.calls++
	c.usage[key] = use
	if use.calls <= c.opts.RequestsPerMinute {
		return nil
	}
	return fail(http.StatusForbidden, "rateLimitExceeded",
		"Quota exceeded for quota metric '%[1]s' and limit '%[1]s per minute' of service 'compute.googleapis.com' for consumer 'project_number:%[2]d'.",
		key.group, projectNumber)
}
