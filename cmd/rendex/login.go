package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/loginseq"
	"github.com/rendex/rendex/storage"
)

// failureScreenshot is where the picture of a failed login goes.
const failureScreenshot = "rendex-login-failure.png"

func newLoginCommand() *cobra.Command {
	var name string
	var manual bool
	cmd := &cobra.Command{
		Use:   "login [URL]",
		Short: "Sign in to a source step by step, and save the login",
		Long: `Sign in to a source step by step, and save the login for later crawls.

The URL is the one that you crawl. It can be left out if the configuration has
one source with a login, or if the login page is on the site itself.`,
		Example: `  rendex login --login-url https://wiki.example.com/login --username reader
  rendex login --source wiki --visible
  rendex login --source wiki --manual`,
		Args: atMostOne,
		RunE: func(cmd *cobra.Command, urls []string) error {
			config, err := loadConfig(cmd)
			if err != nil {
				return err
			}
			if manual {
				config.AskPassword = nil // the person types it
			}
			source, err := loginSource(config, urls, name)
			if err != nil {
				return asUsage(err)
			}
			if manual {
				source.Browser.Visible, source.Render = true, visit.RenderAuto
			}
			db, err := storage.OpenOrCreate(cmd.Context(), config.DB)
			if err != nil {
				return err
			}
			if err := errors.Join(signIn(cmd, db, source, manual), db.Close()); err != nil {
				return err
			}
			fmt.Fprintln(cmd.ErrOrStderr(), "Crawls of", printable(source.Name), "with the same username and login URL will use this login.")
			return nil
		},
	}
	cmd.Flags().StringVar(&name, "source", "", "the `name` of the configured source to sign in to")
	cmd.Flags().BoolVar(&manual, "manual", false, "sign in yourself in a window, as for a CAPTCHA or a push prompt")
	addLoginFlags(cmd)
	addBrowserFlags(cmd)
	return cmd
}

// loginSource returns the one source with a login that the command line asks for.
func loginSource(config *configs.Config, urls []string, name string) (crawl.Source, error) {
	selections, err := config.Select(urls, name)
	if page, _ := scope.Start(config.Defaults().Login.URL); errors.Is(err, configs.ErrNoSources) && page != "" {
		selections, err = config.Select([]string{scope.Origin(page)}, name)
	}
	if err != nil && !errors.Is(err, configs.ErrNoSources) {
		return crawl.Source{}, err
	}
	var found []crawl.Source
	for _, selection := range selections {
		if selection.Login.URL != "" {
			found = append(found, selection.Source)
		}
	}
	switch len(found) {
	case 0:
		return crawl.Source{}, errors.New("there is no login page to sign in at: give it with --login-url, or set login_url")
	case 1:
		return found[0], nil
	}
	return crawl.Source{}, fmt.Errorf("%d sources have a login: name one, as in --source %s", len(found), shellQuote(found[0].Name))
}

func signIn(cmd *cobra.Command, db *storage.DB, source crawl.Source, manual bool) error {
	ctx, out := cmd.Context(), cmd.ErrOrStderr()
	visitor, err := source.NewVisitor()
	if err != nil {
		return asUsage(err)
	}
	defer visitor.Close()
	jar, err := crawl.OpenJar(ctx, db, source, visitor.Session())
	if err != nil {
		return err
	}

	printNote(out, jar.Note)
	opts := loginseq.SignInOptions{Report: func(step string) { fmt.Fprintln(out, " ", printable(step)) }}
	if manual {
		fmt.Fprintln(out, "Sign in in the window, and then press Enter here.")
		opts.Person = presses(cmd.InOrStdin())
	}
	landed, err := visitor.SignIn(ctx, opts)
	if err == nil {
		fmt.Fprintln(out, "Signed in, at", printable(landed))
	}
	// A failed login is saved too, for the one-time code that it used.
	return errors.Join(err, jar.Close())
}

// saveFailureScreenshot saves the picture that err holds if it is a failed login, and says where.
func saveFailureScreenshot(w io.Writer, err error) {
	failure, is := errors.AsType[*loginseq.Error](err)
	if !is || failure.Screenshot == nil {
		return
	}
	if err := os.WriteFile(failureScreenshot, failure.Screenshot, 0o600); err != nil {
		fmt.Fprintln(w, "The picture of that page could not be saved:", printable(err.Error()))
		return
	}
	fmt.Fprintln(w, "A picture of that page is in", failureScreenshot)
}
