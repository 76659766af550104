package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/rendex/rendex/crawl"
)

// openInput opens the file that an argument names, or for "-" standard input. Ctrl-C ends a wait for the latter.
func openInput(cmd *cobra.Command, name string) (io.ReadCloser, error) {
	if name != "-" {
		file, err := os.Open(name)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("there is no file %s: correct the path", name)
		}
		return file, asUsage(err)
	}
	reader, writer := io.Pipe()
	context.AfterFunc(cmd.Context(), func() { writer.CloseWithError(context.Canceled) })
	// A read cannot be cancelled, so after Ctrl-C the goroutine lasts until the program ends.
	go func() {
		_, err := io.Copy(writer, cmd.InOrStdin())
		writer.CloseWithError(err)
	}()
	return reader, nil
}

// inputName is what messages call the argument of openInput.
func inputName(name string) string {
	if name == "-" {
		return "standard input"
	}
	return name
}

// presses returns a channel that yields for each line of input and is closed at its end. A read cannot be cancelled,
// so the goroutine lasts until then.
func presses(input io.Reader) <-chan struct{} {
	pressed := make(chan struct{})
	go func() {
		defer close(pressed)
		for lines := bufio.NewScanner(input); lines.Scan(); {
			pressed <- struct{}{}
		}
	}()
	return pressed
}

// askPassword reads a source's password from the terminal, without showing it.
func askPassword(cmd *cobra.Command, source crawl.Source) (string, error) {
	whose := printable(source.Fetch.Username + " at " + source.Name)
	missing := fmt.Errorf("there is no password for %s: set RENDEX_PASSWORD", whose)
	input, ok := cmd.InOrStdin().(*os.File)
	if !ok {
		return "", missing
	}
	fd := int(input.Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return "", missing
	}

	fmt.Fprintf(cmd.ErrOrStderr(), "Password for %s: ", whose)
	defer fmt.Fprintln(cmd.ErrOrStderr())
	typed := make(chan []byte, 1)
	// A read cannot be cancelled, so after Ctrl-C the goroutine lasts until the program ends.
	go func() {
		password, _ := term.ReadPassword(fd) // no password is read when it fails
		typed <- password
	}()
	select {
	case password := <-typed:
		if len(password) == 0 {
			return "", missing
		}
		return string(password), nil
	case <-cmd.Context().Done():
		return "", errors.Join(cmd.Context().Err(), term.Restore(fd, state))
	}
}
