package render

import "sync"

// chores is a set of goroutines that can be added to while it is being stopped.
type chores struct {
	mu      sync.Mutex
	stopped bool
	running sync.WaitGroup
}

// start runs chore in the background, unless stop has been called.
func (c *chores) start(chore func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.stopped {
		c.running.Go(chore)
	}
}

// stop waits for the chores that were started.
func (c *chores) stop() {
	c.mu.Lock()
	c.stopped = true
	c.mu.Unlock()
	c.running.Wait()
}
