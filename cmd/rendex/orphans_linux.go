package main

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process the parent of the helpers that outlive Chrome, and returns a function that waits
// briefly for them to end. In a container with no init process they would otherwise stay as zombies.
func adoptOrphans() (reap func()) {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // without it, they fall to init as usual
	return func() {
		for deadline := time.Now().Add(time.Second); time.Now().Before(deadline); {
			pid, err := unix.Wait4(-1, nil, unix.WNOHANG, nil)
			if errors.Is(err, unix.ECHILD) {
				return
			}
			if pid <= 0 {
				time.Sleep(2 * time.Millisecond)
			}
		}
	}
}
