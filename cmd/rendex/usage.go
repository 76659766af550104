package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rendex/rendex/configs"
)

// usageError is a mistake on the command line or in the configuration.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// asUsage makes err a usageError, unless it is nil or an interruption.
func asUsage(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return usageError{err}
}

// needs refuses a command line that has no arguments, with a message that says what to add.
func needs(message string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New(message)
		}
		return nil
	}
}

// needsOne is needs for a command that takes exactly one argument.
func needsOne(message string) cobra.PositionalArgs { return cobra.MatchAll(needs(message), atMostOne) }

func atMostOne(cmd *cobra.Command, args []string) error {
	if len(args) > 1 {
		return fmt.Errorf("%s takes one argument, and %q is a second", cmd.Name(), args[1])
	}
	return nil
}

func noArgs(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%s takes only flags, and %q is not one", cmd.Name(), args[0])
	}
	return nil
}

// asParent makes cmd one that only holds other commands. By itself it prints its help.
func asParent(cmd *cobra.Command) *cobra.Command {
	cmd.SuggestionsMinimumDistance = slip
	cmd.DisableFlagsInUseLine = true
	cmd.Args = noUnknownCommand
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	return cmd
}

// slip is the most letters by which a typing mistake differs from what was meant.
const slip = 2

func noUnknownCommand(parent *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if strings.ContainsAny(args[0], ".:") { // an address, which may hold a password and so is not repeated
		return errors.New("a command must come before the address, as in `rendex crawl URL`")
	}
	return fmt.Errorf("unknown command %q%s", args[0], didYouMean(parent.SuggestionsFor(args[0])))
}

// explainFlag rewords pflag's refusals. It never repeats what may be a secret.
func explainFlag(cmd *cobra.Command, err error) error {
	if mistake := noUnknownCommand(cmd, cmd.Flags().Args()); mistake != nil && cmd.HasSubCommands() {
		return mistake
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		flag := invalid.GetFlag()
		remedy := map[string]string{
			"bool":     "leave the value out",
			"int":      "give a whole number",
			"duration": "give a time in s, m or h, such as 90m or 168h",
		}[flag.Value.Type()]
		return fmt.Errorf("--%s is %q: %s", flag.Name, invalid.GetValue(), remedy)
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	name := unknown.GetSpecifiedName()
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		return explainOneDash(cmd, letters)
	}
	if variable := configs.SecretVariable(name); variable != "" {
		return fmt.Errorf("there is no --%s, as other users of this machine can read a command line: set %s", name, variable)
	}
	return fmt.Errorf("unknown flag: --%s%s", name, didYouMean(flagsLike(cmd, name)))
}

// explainOneDash explains a word with one dash. The letters are those from the first that is not a flag.
func explainOneDash(cmd *cobra.Command, letters string) error {
	word, _, _ := strings.Cut(letters, "=")
	for _, name := range []string{word, "h" + word} { // pflag has taken a first h for -h
		if cmd.Flags().Lookup(name) != nil {
			return fmt.Errorf("write --%s, with two dashes", name)
		}
	}
	if cmd.Name() == "search" {
		return errors.New("a word that begins with - is read as a flag: to leave out a word, write `rendex search -- hours -holiday`")
	}
	return fmt.Errorf("unknown flag: -%.1s", letters) // the rest may be a value, as in -pSECRET
}

// flagsLike returns the flags of cmd that resemble a name, by cobra's measure for commands, or have it as a word.
func flagsLike(cmd *cobra.Command, typed string) []string {
	flags := &cobra.Command{SuggestionsMinimumDistance: min(slip, len(typed)/slip)}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		flags.AddCommand(&cobra.Command{Use: flag.Name, SuggestFor: strings.Split(flag.Name, "-"), RunE: cmd.RunE})
	})
	names := flags.SuggestionsFor(typed)
	for i, name := range names {
		names[i] = "--" + name
	}
	return names
}

// didYouMean returns the end of a message that offers the names, which is empty if there are none.
func didYouMean(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "; did you mean " + oneOf(slices.Compact(names)) + "?"
}

// choose returns the choice that a flag's value names, in whatever case it was typed.
func choose[S ~string](flag, value string, choices ...S) (S, error) {
	if choice := S(strings.ToLower(value)); slices.Contains(choices, choice) {
		return choice, nil
	}
	return "", asUsage(fmt.Errorf("--%s is %q: use %s", flag, value, oneOf(choices)))
}

// oneOf lists words as in "a, b or c".
func oneOf[S ~string](words []S) string {
	var list strings.Builder
	for i, word := range words {
		switch {
		case i == 0:
		case i == len(words)-1:
			list.WriteString(" or ")
		default:
			list.WriteString(", ")
		}
		list.WriteString(string(word))
	}
	return list.String()
}

// suggest returns a rendex command line for the user to paste, which uses the same index as cmd.
func suggest(cmd *cobra.Command, args ...string) string {
	for _, name := range []string{"config", "db"} {
		if flag := cmd.Flag(name); flag.Changed {
			args = append(args, "--"+name, flag.Value.String())
		}
	}
	words := []string{shellQuote(os.Args[0])} // as it was typed, since it need not be on the PATH
	for _, arg := range args {
		words = append(words, shellQuote(arg))
	}
	return printable(strings.Join(words, " "))
}

func shellQuote(word string) string {
	if regexp.MustCompile(`^[\pL\pN_./:@+,-]+$`).MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
