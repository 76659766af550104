package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/crawl"
)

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

// explainFlag rewords the refusal of a flag that may hold a secret.
func explainFlag(_ *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	name := unknown.GetSpecifiedName()
	if variable := configs.SecretVariable(name); variable != "" {
		return fmt.Errorf("there is no --%s, as other users of this machine can read a command line: set %s", name, variable)
	}
	if unknown.GetSpecifiedShortnames() != "" { // pflag would repeat the whole word, as in -pSECRET
		return fmt.Errorf("unknown flag: -%s", name)
	}
	return err
}
