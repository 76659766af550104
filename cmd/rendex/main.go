// Rendex crawls websites as their visitors see them, and searches what it found. Run rendex --help for the commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

// The exit codes.
const (
	exitFinished = 0
	exitFailed   = 1
	exitUsage    = 2
	// exitClosedPipe is what a shell reports of a program that SIGPIPE has ended.
	exitClosedPipe = 141
)

// errReported ends a command that has already said why it failed.
var errReported = errors.New("already reported")

func main() {
	// Only libraries use the standard logger, and net/http quotes a page's text in it.
	log.SetOutput(io.Discard)
	// A write to a closed pipe must fail, and not end the program before it has removed Chrome's profile and other
	// temporary files. Unlike ignoring the signal, catching it is not inherited.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(run(os.Args[1:]))
}

// run runs a command line and returns its exit code.
func run(args []string) int {
	defer adoptOrphans()()
	ctx, stop := interruptible()
	defer stop()

	root := newRootCommand()
	root.SetArgs(args)
	// Cobra has accepted the command, its flags and its arguments by the time that it calls this.
	accepted := false
	root.PersistentPreRun = func(*cobra.Command, []string) { accepted = true }

	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exitFinished
	case isClosedPipe(err):
		return exitClosedPipe
	case !accepted:
		err = asUsage(fmt.Errorf("%w (see `%s --help`)", err, cmd.CommandPath()))
	case errors.Is(err, errReported):
		return exitFailed
	case errors.Is(err, context.Canceled):
		err = errors.New("interrupted")
	}
	reportError(root.ErrOrStderr(), err)
	if errors.As(err, new(usageError)) {
		return exitUsage
	}
	return exitFailed
}

// interruptible returns a context that ends on Ctrl-C, SIGTERM or the loss of the terminal. A further signal then ends
// the program at once.
func interruptible() (context.Context, func()) {
	// Programs such as timeout send one signal twice, to the process and to its group.
	const echo = 100 * time.Millisecond

	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, func() { time.AfterFunc(echo, stop) })
	return ctx, stop
}

// isClosedPipe tells whether err means that the reader of standard output has left, as head does.
func isClosedPipe(err error) bool {
	failure, ok := errors.AsType[*fs.PathError](err)
	return ok && failure.Path == os.Stdout.Name() && errors.Is(failure, syscall.EPIPE)
}

// reportError writes err as one line. For a failed login it also saves the picture of the page, and names the file.
func reportError(w io.Writer, err error) {
	fmt.Fprintln(w, "rendex:", strings.Join(strings.Fields(printable(err.Error())), " "))
	saveFailureScreenshot(w, err)
}
