package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/rendex/rendex/storage"
)

// runMain makes the test binary act as rendex.
const runMain = "RUN_AS_RENDEX"

// withoutDNS makes it unable to look up a name.
const withoutDNS = "RUN_WITHOUT_DNS"

// patience is how long anything may take before a test gives up on it.
const patience = 90 * time.Second

func TestMain(m *testing.M) {
	if os.Getenv(runMain) != "" {
		os.Args[0] = "rendex"
		if os.Getenv(withoutDNS) != "" {
			refuse := func(context.Context, string, string) (net.Conn, error) { return nil, errors.ErrUnsupported }
			net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: refuse}
		}
		main()
	}
	goleak.VerifyTestMain(m)
}

// user runs rendex as a process, in a folder and with a TMPDIR that nothing else uses.
type user struct {
	t            *testing.T
	folder, temp string
	env          []string
	// input is what each command reads.
	input string
}

func newUser(t *testing.T) *user {
	t.Helper()
	temp, err := os.MkdirTemp("", "rx") //nolint:usetesting // Chrome puts a socket here, whose path must be short
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(temp) })
	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "RENDEX_") && !strings.HasPrefix(v, "RENDEX_CHROME=")
	})
	env = append(env, runMain+"=1", "TMPDIR="+temp, "RENDEX_KEY=a key for tests")
	return &user{t: t, folder: t.TempDir(), temp: temp, env: env}
}

func (u *user) write(name, text string) {
	u.t.Helper()
	if err := os.WriteFile(filepath.Join(u.folder, name), []byte(text), 0o600); err != nil {
		u.t.Fatal(err)
	}
}

// running is a rendex process.
type running struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

// outcome is what a process left.
type outcome struct {
	code           int
	stdout, stderr string
}

// command returns a process that has not started.
func (u *user) command(args ...string) *running {
	u.t.Helper()
	binary, err := os.Executable()
	if err != nil {
		u.t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(u.t.Context(), patience)
	u.t.Cleanup(cancel)
	r := &running{Cmd: exec.CommandContext(ctx, binary, args...)}
	r.Dir, r.Env, r.Stdout, r.Stderr, r.WaitDelay = u.folder, u.env, &r.stdout, &r.stderr, time.Second
	r.Stdin = strings.NewReader(u.input)
	return r
}

// launch starts a process, which is killed if it outlasts the test.
func (u *user) launch(r *running) *running {
	u.t.Helper()
	if err := r.Start(); err != nil {
		u.t.Fatal(err)
	}
	u.t.Cleanup(func() { r.wait() })
	return r
}

func (u *user) start(args ...string) *running {
	u.t.Helper()
	return u.launch(u.command(args...))
}

func (r *running) wait() outcome {
	_ = r.Wait() // the exit code tells
	return outcome{r.ProcessState.ExitCode(), r.stdout.String(), r.stderr.String()}
}

func (u *user) run(args ...string) outcome {
	u.t.Helper()
	return u.start(args...).wait()
}

// succeed runs a command that must exit with 0.
func (u *user) succeed(args ...string) outcome {
	u.t.Helper()
	o := u.run(args...)
	if o.code != exitFinished {
		u.t.Fatalf("rendex %q exited with %d: %s", args, o.code, o.stderr)
	}
	return o
}

// export returns the indexed pages by URL.
func (u *user) export(args ...string) map[string]storage.Document {
	u.t.Helper()
	pages := map[string]storage.Document{}
	for line := range strings.Lines(u.succeed(append([]string{"export"}, args...)...).stdout) {
		var page storage.Document
		if err := json.Unmarshal([]byte(line), &page); err != nil {
			u.t.Fatalf("exported %q: %v", line, err)
		}
		pages[page.URL] = page
	}
	return pages
}

// expectEmpty fails if the folder holds anything.
func expectEmpty(t *testing.T, folder string) {
	t.Helper()
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Errorf("left in %s: %v, %v", folder, left, err)
	}
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %q", part, text)
		}
	}
}

// expectRefusal fails unless the command printed only one line of error, which holds the parts.
func expectRefusal(t *testing.T, o outcome, code int, parts ...string) {
	t.Helper()
	if o.code != code || o.stdout != "" || strings.Count(o.stderr, "\n") != 1 {
		t.Errorf("got %+v, want code %d and one line on stderr", o, code)
	}
	expectText(t, o.stderr, parts...)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %v until %s", patience, what)
		}
	}
}
