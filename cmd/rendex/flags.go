package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/storage"
)

// addBrowserFlags gives a command the flags that say how pages are rendered. Each is named after its key, so
// loadConfig applies it, and reads its text as it would in the file.
func addBrowserFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.String("render", "", "the `mode` of using Chrome: auto (the default, where a page needs it), always or never")
	flags.String("wait", "", "a fixed `time` to wait after each page has settled, such as 2s")
	flags.String("chrome", "", "the `path` of the browser, or the ws:// address of one that is running")
	flags.Bool("visible", false, "show the pages in a window")
	flags.Bool("devtools", false, "open the developer tools beside each visible page")
	flags.String("slow", "", "a `time` to pause before each scroll, click and capture, such as 500ms")
}

func addDelayFlag(cmd *cobra.Command) {
	cmd.Flags().String("delay", "",
		fmt.Sprintf("the least `time` between the pages of a host (default %v, and none on loopback)", crawl.DefaultDelay))
}

// addFileFlags gives a command the flags that say how files are read.
func addFileFlags(cmd *cobra.Command) {
	cmd.Flags().Bool("ocr", false, "read images and scanned PDF pages with Tesseract")
}

// addLoginFlags gives a command the flags that say who the crawler is. None takes a secret, since other users of the
// machine can read a command line.
func addLoginFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.String("username", "", "the `name` to sign in with; the password is in RENDEX_PASSWORD, or is asked for")
	flags.String("login-url", "", "the `URL` of the login page")
	flags.StringArray("header", nil, "an extra request `header`, as 'Name: ${VARIABLE}'; may be repeated")
}

// sourceFlag returns the value of --source, for a command that inherits the flag.
func sourceFlag(cmd *cobra.Command) string { return cmd.Flag("source").Value.String() }

// loadConfig returns the settings from the command's flags, the environment and the file. For a command with the login
// flags, selecting a source may ask for its password.
func loadConfig(cmd *cobra.Command) (*configs.Config, error) {
	// A script whose variable is unset must not act on every source, or on the only one.
	if flag := cmd.Flag("source"); flag != nil && flag.Changed && flag.Value.String() == "" {
		return nil, asUsage(errors.New("--source is empty: give a name, or leave the flag out"))
	}
	config, err := configs.Load(cmd.Flags())
	if err != nil {
		return nil, asUsage(err)
	}
	for _, warning := range config.Warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "rendex: warning:", printable(warning))
	}
	if cmd.Flags().Lookup("username") != nil {
		config.AskPassword = func(source crawl.Source) (string, error) { return askPassword(cmd, source) }
	}
	return config, nil
}

// withIndex calls use with the configuration and the index, which must exist.
func withIndex(cmd *cobra.Command, use func(*configs.Config, *storage.DB) error) error {
	config, err := loadConfig(cmd)
	if err != nil {
		return err
	}
	db, err := storage.Open(cmd.Context(), config.DB)
	if err != nil {
		return err
	}
	if err = use(config, db); errors.Is(err, storage.ErrUnknownSource) {
		err = asUsage(err)
	}
	return errors.Join(err, db.Close())
}
