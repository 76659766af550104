//go:build unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// startNATS returns the address of a server that wants the user me and the password hush.
func startNATS(t *testing.T) string {
	t.Helper()
	program, err := exec.LookPath("nats-server")
	if err != nil {
		program = "/usr/sbin/nats-server" // which is not on every user's PATH
	}
	config := filepath.Join(t.TempDir(), "nats.conf")
	if err := os.WriteFile(config, []byte("authorization {user: me, password: hush, timeout: 30}"), 0o600); err != nil {
		t.Fatal(err)
	}
	server := exec.CommandContext(t.Context(), program, "-c", config, "-js", "-sd", t.TempDir(), "-a", "127.0.0.1", "-p", "-1")
	log, err := server.StderrPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if _, address, found := strings.Cut(lines.Text(), "Listening for client connections on "); found {
			return address
		}
	}
	t.Fatal("nats-server did not start")
	return ""
}

func TestCrawlThroughAWorker(t *testing.T) {
	t.Parallel()
	address, host, u := startNATS(t), hostOf(serve(t, app(""))), newUser(t)
	expectRefusal(t, u.run("worker"), exitUsage, "give --nats URL")
	expectRefusal(t, u.run("worker", "--nats", "nats://me:hush/@"+address), exitUsage, "nats must be a URL")
	expectRefusal(t, u.run("crawl", host, "--nats", address), exitUsage, "RENDEX_KEY")
	u.env = append(u.env, "RENDEX_KEY=7f3a91c04be2d856a0c9e17b43f6d28e", "NATS_PASSWORD=hush")
	expectRefusal(t, u.run("crawl", host, "--nats", address), exitFailed, address, "user and password")
	expectEmpty(t, u.folder)

	worker := u.start("worker", "--nats", "nats://me:hush@"+address, "--tabs", "1")
	u.write("coordinator.yaml", "nats: nats://me:${NATS_PASSWORD}@"+address+"\nchrome: /not/on/this/machine\n")
	crawled := u.succeed("crawl", host, "--config", "coordinator.yaml")
	expectText(t, crawled.stderr, "rendered in Chrome")
	if len(u.export()) < 2 {
		t.Errorf("too few pages: %s", crawled.stderr)
	}

	if err := worker.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	stopped := worker.wait()
	expectText(t, stopped.stderr, "from NATS at "+address, "Visiting http://"+host)
	if stopped.code != exitFinished || strings.Contains(stopped.stderr+crawled.stderr, "hush") {
		t.Errorf("%+v", stopped)
	}
	expectEmpty(t, u.temp)
}
