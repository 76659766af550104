package cluster

import (
	"cmp"
	"encoding/json"
	"fmt"
	"sync"
)

// greeting is a roll call or an answer to one. All but Sealed is in clear and must never change, so that any version
// with any key can tell why it cannot work with another.
type greeting struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Group   string `json:"group"`
	Run     string `json:"run"`
	Sealed  []byte `json:"sealed,omitempty"`
}

// call is sealed in a roll call.
type call struct {
	// Over is set in a run's last call.
	Over bool `json:"over,omitempty"`
}

// presence is sealed in a worker's answer.
type presence struct {
	Worker string `json:"worker"`
	// Slots is how many jobs it takes at once, from all runs. Jobs are those that it has of this one.
	Slots int      `json:"slots"`
	Jobs  []uint64 `json:"jobs,omitempty"`
	// Dropped tells that it had given the run up for dead, and has thrown away its jobs and any tickets that came.
	Dropped bool `json:"dropped,omitempty"`
	// Unfit says why it cannot do this run's jobs, if it cannot.
	Unfit string `json:"unfit,omitempty"`
}

func presenceSubject(run string) string { return "rendex.present." + run }

func (c *Cluster) greet(run string, content any) []byte {
	sealed := c.sealValue(fmt.Sprintf("%T in %s", content, run), content)
	data, _ := json.Marshal(greeting{Name: c.name, Version: c.version, Group: c.group, Run: run, Sealed: sealed}) // it always encodes
	return data
}

// readGreeting opens a greeting from the same group. Of one from another, it says how that differs.
func readGreeting[Content any](c *Cluster, data []byte) (g greeting, content Content, differs string, err error) {
	switch err = json.Unmarshal(data, &g); {
	case err != nil:
	case g.Version != c.version:
		differs = fmt.Sprintf("%.80q is rendex %.80q, and this is %q: run the same version everywhere", g.Name, g.Version, c.version)
	case g.Group != c.group:
		differs = fmt.Sprintf("%.80q has another RENDEX_KEY: set the same one everywhere", g.Name)
	default:
		err = c.openValue(fmt.Sprintf("%T in %s", content, g.Run), g.Sealed, &content)
	}
	return g, content, differs, err
}

// refusalBeats is how long a run waits for a worker that it can use, when it has heard only from others.
const refusalBeats = 3

// roll is who has answered a coordinator lately.
type roll struct {
	mu      sync.Mutex
	workers map[string]member
	// calls counts the roll calls, and staffed tells that a worker has ever been present.
	calls   int
	staffed bool
	// stranger says why the worker that answered from another group cannot be used. Such workers have answered the
	// calls from strangerFrom to strangerUntil.
	stranger                    string
	strangerFrom, strangerUntil int
}

// member is a worker's last answer, and the number of the call that it was to.
type member struct {
	presence
	name     string
	lastCall int
}

func (r *roll) note(name string, p presence) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.workers[p.Worker], r.staffed = member{p, name, r.calls}, true
}

func (r *roll) noteStranger(differs string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stranger == "" {
		r.strangerFrom = r.calls
	}
	r.stranger, r.strangerUntil = "the worker "+differs, r.calls
}

// next counts a call, and strikes off those who have not answered for a while.
func (r *roll) next() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls++
	for id, m := range r.workers {
		if r.calls-m.lastCall > lostBeats {
			delete(r.workers, id)
		}
	}
	if r.calls-r.strangerUntil > lostBeats {
		r.stranger = ""
	}
}

// hopeless returns an error if only strangers have ever answered, or if every worker that is present is unfit.
func (r *roll) hopeless() (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stranger != "" && !r.staffed && r.calls-r.strangerFrom >= refusalBeats {
		return fmt.Errorf("no worker can be used: %s", r.stranger)
	}
	for _, m := range r.workers {
		if m.Unfit == "" {
			return nil
		}
		err = fmt.Errorf("no worker can be used: on %s, %s", m.name, m.Unfit)
	}
	return err
}

func (r *roll) slots() (n int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, m := range r.workers {
		n += m.Slots
	}
	return n
}

// advice says how to get a worker. It is "" until there has been time to answer.
func (r *roll) advice() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.calls == 0 {
		return ""
	}
	return cmp.Or(r.stranger, "start one with `rendex worker --nats URL`")
}
