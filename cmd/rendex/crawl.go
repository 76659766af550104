package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/storage"
)

func newCrawlCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "crawl [URL...]",
		Short: "Crawl sites or sitemaps into the index",
		Long: `Crawl sites or sitemaps into the index.

A site's URL is crawled by its sitemap and its links, and a sitemap's URL by its
entries. With no URL, the sources in the configuration file are crawled.
Run the same command again to update the index, or to resume after Ctrl-C.

Settings that have no flag, such as which URLs to leave out, are keys of the
configuration file. "rendex init URL" writes one to start from.`,
		Example: `  rendex crawl example.com
  rendex crawl https://example.com/docs/ --delay 50ms
  rendex crawl --source wiki`,
		RunE: func(cmd *cobra.Command, urls []string) error { return runCrawl(cmd, urls, name) },
	}
	cmd.Flags().StringVar(&name, "source", "", "the `name` of the configured source to crawl, or a name for the URLs")
	cmd.Flags().String("mode", "", "the `mode` of updating: refresh (new and newer pages), rescan (the default) or rebuild")
	cmd.Flags().Bool("dry-run", false, "print what would be added, updated and removed, and change nothing")
	cmd.Flags().Bool("allow-deletions", false, "let the run remove or empty more than a quarter of the source")
	cmd.Flags().String("max-pages", "", "stop after this `number` of pages")
	addDelayFlag(cmd)
	addWorkersFlag(cmd)
	addLoginFlags(cmd)
	addBrowserFlags(cmd)
	addFileFlags(cmd)
	return cmd
}

func runCrawl(cmd *cobra.Command, urls []string, name string) error {
	runAsBatch()
	config, err := loadConfig(cmd)
	if err != nil {
		return err
	}
	selections, err := config.Select(urls, name)
	if err != nil {
		if len(urls) == 0 {
			err = cmp.Or(explainUnconfigured(cmd, config, name), err)
		}
		return asUsage(err)
	}
	workers, dismiss, err := hireWorkers(cmd, config)
	if err != nil {
		return err
	}
	defer dismiss()
	for i := range selections {
		selections[i].Source = selections[i].Via(workers)
		if len(urls) == 0 {
			selections[i].Source = selections[i].Entire()
		}
	}

	path := config.DB
	if _, err := os.Stat(path); isDryRun(cmd) && errors.Is(err, fs.ErrNotExist) { // a dry run must not leave an index
		folder, err := os.MkdirTemp("", "rendex-dry-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(folder)
		path = filepath.Join(folder, filepath.Base(path))
	}
	db, err := storage.OpenOrCreate(cmd.Context(), path)
	if err != nil {
		return err
	}
	if err := errors.Join(crawlAll(cmd, db, selections), db.Close()); err != nil || isDryRun(cmd) {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "To see what became of each URL: %s\nNext: %s\n", suggest(cmd, "log"), suggest(cmd, "search", "WORDS"))
	return nil
}

func isDryRun(cmd *cobra.Command) bool {
	dry, _ := cmd.Flags().GetBool("dry-run") // false for a command without the flag
	return dry
}

// crawlAll crawls the sources in turn. One that fails does not keep the others from their turn.
func crawlAll(cmd *cobra.Command, db *storage.DB, selections []configs.Selection) error {
	var verdict error
	// refusedBy names the source that refused an account, which a further attempt might lock.
	type account struct{ username, password string }
	refusedBy := map[account]string{}
	for _, selection := range selections {
		var err error
		user := account{selection.Fetch.Username, selection.Fetch.Password}
		if other, refused := refusedBy[user]; refused {
			err = fmt.Errorf("not crawled, as %s refused the same username and password", other)
		} else if err = crawlOne(cmd, db, selection); crawl.IsRefusal(err) && user.password != "" {
			refusedBy[user] = selection.Name
		}
		switch {
		case err == nil:
			continue
		case isClosedPipe(err):
			return err
		case cmd.Context().Err() != nil:
			if !isDryRun(cmd) {
				fmt.Fprintln(cmd.ErrOrStderr(), "Run the same command again to resume.")
			}
			return errReported
		case len(selections) > 1:
			err = fmt.Errorf("%s: %w", selection.Name, err)
		}
		reportError(cmd.ErrOrStderr(), err)
		verdict = errReported
	}
	return verdict
}

// crawlOne crawls a source with its progress shown, and sums the run up unless it failed.
func crawlOne(cmd *cobra.Command, db *storage.DB, selection configs.Selection) error {
	ctx, out := cmd.Context(), cmd.ErrOrStderr()
	if selection.Lender != "" {
		fmt.Fprintf(out, "Using the settings of source %q, and storing the pages apart from it as %q.\n",
			selection.Lender, selection.Name)
	}
	if selection.Withheld {
		fmt.Fprintf(out, "The configuration's credentials are not used for %s: it is not in sources or credential_origins.\n",
			printable(selection.Name))
	}
	display := newDisplay(out)
	closeDisplay := sync.OnceFunc(display.close)
	var summary crawl.Summary
	var err error
	if isDryRun(cmd) {
		summary, err = crawl.DryRun(ctx, db, selection.Source, display.update, func(d storage.Difference) error {
			closeDisplay()
			_, err := fmt.Fprintln(cmd.OutOrStdout(), strings.TrimSpace(d.Action+"\t"+printable(d.URL)+"\t"+printable(d.Reason)))
			return err
		})
		defer fmt.Fprintln(out, "This was a dry run, and the index is as it was.")
	} else {
		summary, err = crawl.Run(ctx, db, selection.Source, display.update)
	}
	closeDisplay()
	defer printNote(out, summary.JarNote) // also after a failure, which it may explain
	switch {
	case err == nil, errors.As(err, new(*crawl.LossError)):
		printSummary(out, summary)
		if summary.Before == 0 && summary.Sitemaps == 0 && len(selection.URLs) > 0 {
			printNote(out, "no sitemap was read, so only pages that links lead to were found; if the site has one, give its URL as well")
		}
	case ctx.Err() != nil:
		fmt.Fprintf(out, "Stopped %s with %d done and %d queued.\n", printable(selection.Name), summary.Done(), summary.Queued)
	}
	if loss, ok := errors.AsType[*crawl.LossError](err); ok && isDryRun(cmd) { // the log has gone with the copy
		return fmt.Errorf("%d of %d pages would vanish, lose nearly all their text or get the same text, so a crawl would keep them: "+
			"to list them, add --allow-deletions to the dry run", loss.Kept, loss.Before)
	}
	return err
}
