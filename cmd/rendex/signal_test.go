//go:build unix

package main

import (
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// midCrawl is a crawl of the app that has a page open in Chrome.
type midCrawl struct {
	*running
	user    *user
	gate    *gate
	host    string
	browser []*process.Process
}

func startMidCrawl(t *testing.T) midCrawl {
	t.Helper()
	gate := newGate("/api/6", app(""))
	host, u := hostOf(serve(t, gate)), newUser(t)
	r := u.start("crawl", host)
	gate.await(t)
	browser := descendants(&process.Process{Pid: int32(r.Process.Pid)})
	if !slices.ContainsFunc(browser, u.owns) {
		t.Fatalf("no Chrome with a profile in TMPDIR is among %v", browser)
	}
	return midCrawl{r, u, gate, host, browser}
}

func descendants(p *process.Process) []*process.Process {
	children, _ := p.Children()
	all := slices.Clone(children)
	for _, child := range children {
		all = append(all, descendants(child)...)
	}
	return all
}

// owns tells whether p was given a path in the user's TMPDIR.
func (u *user) owns(p *process.Process) bool {
	line, _ := p.Cmdline()
	return strings.Contains(line, u.temp)
}

// browserIsGone looks at the processes that the crawl had started, and for any that has left that tree.
func (c midCrawl) browserIsGone() bool {
	all, err := process.Processes()
	return err == nil && !slices.ContainsFunc(all, c.user.owns) && !slices.ContainsFunc(c.browser, func(p *process.Process) bool {
		status, err := p.Status()
		return err == nil && !slices.Contains(status, process.Zombie)
	})
}

func (c midCrawl) signal(s syscall.Signal) {
	c.user.t.Helper()
	if err := c.Process.Signal(s); err != nil {
		c.user.t.Fatal(err)
	}
}

func (c midCrawl) expectResumes() {
	c.user.t.Helper()
	close(c.gate.opened)
	expectText(c.user.t, c.user.succeed("crawl", c.host).stderr, "after resuming")
	c.user.expectApp("http://"+c.host, c.host, "HTTP/1.1")
}

func TestASignalStopsCleanly(t *testing.T) {
	for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(s.String(), func(t *testing.T) {
			c := startMidCrawl(t)
			c.signal(s)
			o := c.wait()
			if o.code != exitFailed {
				t.Errorf("exited with %d", o.code)
			}
			expectText(t, o.stderr, "Stopped", "again to resume")
			expectEmpty(t, c.user.temp)
			eventually(t, "Chrome is gone", c.browserIsGone)
			c.expectResumes()
		})
	}
}

func TestKillLeavesNoChrome(t *testing.T) {
	c := startMidCrawl(t)
	c.signal(syscall.SIGKILL)
	c.wait()
	eventually(t, "Chrome is gone", c.browserIsGone)
	c.expectResumes()
}

func TestASecondSignalExitsAtOnce(t *testing.T) {
	c := startMidCrawl(t)
	// A frozen browser makes the clean stop take seconds.
	for _, p := range c.browser {
		_ = p.Suspend()
	}
	c.signal(syscall.SIGTERM)
	time.Sleep(time.Second)
	c.signal(syscall.SIGTERM)
	c.wait()
	if status, _ := c.ProcessState.Sys().(syscall.WaitStatus); !status.Signaled() {
		t.Errorf("it ended with %v, and not by the signal", c.ProcessState)
	}
	for _, p := range c.browser {
		_ = p.Resume()
	}
	eventually(t, "Chrome is gone", c.browserIsGone)
}

func TestAClosedPipeEndsACommandQuietlyAndCleanly(t *testing.T) {
	u, site, scripted := newUser(t), serve(t, recipes()), serve(t, app(""))
	u.succeed("crawl", site.URL)
	for _, args := range [][]string{
		{"export"}, {"export", "--format", "csv"}, {"log"}, {"search", "tea"}, {"render", scripted.URL},
		{"crawl", site.URL, "--dry-run", "--source", "other"},
	} {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		reader.Close()
		r := u.command(args...)
		r.Stdout = writer
		u.launch(r)
		writer.Close()
		if o := r.wait(); o.code != exitClosedPipe || strings.Contains(o.stderr, "pipe") {
			t.Errorf("%q gave %+v", args, o)
		}
		expectEmpty(t, u.temp)
		if files, _ := os.ReadDir(u.folder); len(files) != 1 {
			t.Errorf("%q left %v", args, files)
		}
	}
}

func TestASignalEndsAWaitForInput(t *testing.T) {
	for _, name := range []string{"import", "sitemap"} {
		u := newUser(t)
		r := u.command(name, "-")
		r.Stdin = nil
		input, err := r.StdinPipe()
		if err != nil {
			t.Fatal(err)
		}
		u.launch(r)
		// This is more than a pipe holds, so the command is reading by the time that it is written.
		if _, err := io.WriteString(input, strings.Repeat("https://shop.test/a\n", 10_000)); err != nil {
			t.Fatal(err)
		}
		if err := r.Process.Signal(syscall.SIGINT); err != nil {
			t.Fatal(err)
		}
		expectRefusal(t, r.wait(), exitFailed, "interrupted")
	}
}
