package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestNoZombieIsLeftToAParentThatCollectsNone(t *testing.T) {
	// This process stands in for a container's first, to which orphans fall.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0) }()
	u, site := newUser(t), serve(t, troubledSite())
	u.succeed("render", site.URL)
	if _, err := exec.LookPath("chromium"); err == nil {
		u.succeed("render", site.URL, "--chrome", "chromium")
	}
	tasks, err := os.ReadDir("/proc/self/task")
	if err != nil {
		t.Fatal(err)
	}
	for _, task := range tasks {
		children, _ := os.ReadFile("/proc/self/task/" + task.Name() + "/children")
		for child := range strings.FieldsSeq(string(children)) {
			if name, _ := os.ReadFile("/proc/" + child + "/comm"); strings.Contains(string(name), "chrom") {
				t.Errorf("%s was left behind", name)
			}
		}
	}
}
