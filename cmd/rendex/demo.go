package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/storage"
	"github.com/rendex/rendex/storage/search"
)

const demoResults = 5

func newDemoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo [URL]",
		Short: "Crawl a small built-in JavaScript site, or yours, and search it",
		Long: `Crawl a site and print a search of it, for a word taken from its pages.

With no URL, the site is a small built-in one that shows nothing without
JavaScript, and the index is temporary unless --db names one.
With --serve, the console then shows that index until Ctrl-C.`,
		Example: "  rendex demo\n  rendex demo --serve\n  rendex demo example.com",
		Args:    atMostOne,
		RunE: func(cmd *cobra.Command, urls []string) error {
			config, err := loadConfig(cmd)
			if err != nil {
				return err
			}
			if len(urls) == 0 {
				return demoBuiltIn(cmd, config)
			}
			selections, err := config.Select(urls, "")
			if err != nil {
				return asUsage(err)
			}
			return demo(cmd, config, selections[0], suggest(cmd, "search", "WORDS"), suggest(cmd, "serve"))
		},
	}
	cmd.Flags().Bool("serve", false, "then serve the console and the API, until Ctrl-C")
	addListenFlag(cmd)
	addDelayFlag(cmd)
	addBrowserFlags(cmd)
	return cmd
}

func demoBuiltIn(cmd *cobra.Command, config *configs.Config) error {
	site, err := serveDemoSite(cmd.Context())
	if err != nil {
		return err
	}
	defer site.stop()
	// Only the choice of browser applies. The other settings, and any credentials, are for other sites.
	source, chosen := crawl.DefaultSource(site.url), config.Defaults()
	source.Name, source.Render = "demo", chosen.Render
	source.Browser.Chrome, source.Browser.Wait = chosen.Browser.Chrome, chosen.Browser.Wait
	source.Browser.Visible, source.Browser.DevTools, source.Browser.Slow = chosen.Browser.Visible, chosen.Browser.DevTools, chosen.Browser.Slow
	source.Login.URL, source.Login.Force = site.url+"login", true
	source.Fetch.Username, source.Fetch.Password = demoUsername, site.password
	source.Delay = chosen.Delay
	if err := source.Validate(); err != nil {
		return asUsage(err)
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Crawling a site that shows nothing without JavaScript, with one page behind a login, served at %s\n", site.url)

	if cmd.Flag("db").Changed {
		return demo(cmd, config, configs.Selection{Source: source}, suggest(cmd, "search", "WORDS"), suggest(cmd, "serve"))
	}
	folder, err := os.MkdirTemp("", "rendex-demo-")
	if err != nil {
		return fmt.Errorf("%w: set TMPDIR to a writable folder, or name a file with --db", err)
	}
	defer os.RemoveAll(folder)
	source.Audience = &crawl.Audience{Everyone: true}
	config = config.Only(source)
	config.DB = filepath.Join(folder, configs.DefaultDB)
	return demo(cmd, config, configs.Selection{Source: source}, suggest(cmd, "crawl", "YOUR-SITE"), suggest(cmd, "demo", "--serve"))
}

// demo crawls a source and prints a search of it. Then it serves the index, or names the next command and the console's.
func demo(cmd *cobra.Command, config *configs.Config, selection configs.Selection, next, console string) error {
	if err := crawlAndSearch(cmd, config.DB, selection); err != nil {
		return err
	}
	if serving, _ := cmd.Flags().GetBool("serve"); serving || cmd.Flag("listen").Changed {
		fmt.Fprintln(cmd.ErrOrStderr())
		return runServer(cmd, config, crawl.Run)
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Next: %s\nTo open the console: %s\n", next, console)
	return nil
}

func crawlAndSearch(cmd *cobra.Command, dbPath string, selection configs.Selection) (err error) {
	db, err := storage.OpenOrCreate(cmd.Context(), dbPath)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := crawlOne(cmd, db, selection); err != nil {
		return err
	}
	word, err := tellingWord(cmd.Context(), db, selection.Name)
	if err != nil {
		return err
	}
	if word == "" {
		return errors.New("the pages have no text to search for: if scripts write it, leave out --render never")
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "\nSearching for %q:\n\n", word)
	return searchAndPrint(cmd, db, search.DefaultOptions(), search.Query{Text: word, Source: selection.Name, Limit: demoResults})
}
