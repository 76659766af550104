package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/storage"
)

// logCommand is one run of rendex log.
type logCommand struct {
	cmd             *cobra.Command
	source, outcome string
	asJSON          bool
}

func newLogCommand() *cobra.Command {
	l := &logCommand{}
	l.cmd = &cobra.Command{
		Use:        "log [URL]",
		SuggestFor: []string{"status", "list", "why"},
		Short:      "List what became of each URL, or say why one is in the index or not",
		Example: `  rendex log --outcome failed
  rendex log https://example.com/pricing`,
		Args: atMostOne,
		RunE: func(_ *cobra.Command, args []string) error { return l.run(args) },
	}
	flags := l.cmd.Flags()
	flags.StringVar(&l.source, "source", "", "show only the source with this `name`")
	flags.StringVar(&l.outcome, "outcome", "", "show only this `outcome`: "+oneOf(storage.Outcomes()))
	flags.BoolVar(&l.asJSON, "json", false, "print each entry as a line of JSON")
	return l.cmd
}

func (l *logCommand) run(args []string) (err error) {
	var filter storage.LogFilter
	if l.outcome != "" {
		if filter.Outcome, err = choose("outcome", l.outcome, storage.Outcomes()...); err != nil {
			return err
		}
	}
	return withIndex(l.cmd, func(config *configs.Config, db *storage.DB) error {
		if len(args) == 0 {
			return l.list(db, filter)
		}
		return l.explain(config, db, filter, args[0])
	})
}

// list prints a line for each URL.
func (l *logCommand) list(db *storage.DB, filter storage.LogFilter) error {
	sources, err := db.Sources(l.cmd.Context())
	if err != nil {
		return err
	}
	withSource := l.source == "" && len(sources) > 1
	found, err := l.print(db.Log(l.cmd.Context(), l.source, filter), func(w io.Writer, e storage.LogEntry) { listEntry(w, e, withSource) })
	if err == nil && !found {
		fmt.Fprintf(l.cmd.ErrOrStderr(), "The log has no %s.\n", strings.TrimSpace(string(filter.Outcome)+" URLs"))
	}
	return err
}

// explain prints what is known of one URL.
func (l *logCommand) explain(config *configs.Config, db *storage.DB, filter storage.LogFilter, typed string) error {
	spellings, err := spellingsOf(config, typed)
	if err != nil {
		return asUsage(err)
	}
	found, err := l.print(db.Log(l.cmd.Context(), l.source, filter, spellings...), explainEntry)
	if err != nil || found || l.asJSON || l.outcome != "" {
		return err
	}

	url, out := spellings[0], l.cmd.OutOrStdout()
	fmt.Fprintf(out, "%s is not in the index.\n", printable(url))
	found, err = l.print(db.Log(l.cmd.Context(), l.source, filter, lookalikes(url)...), func(w io.Writer, e storage.LogEntry) {
		fmt.Fprintln(w, "  No crawl has met it, but one has met this spelling:")
		explainEntry(w, e)
	})
	if err == nil && !found {
		_, err = fmt.Fprintf(out, "  No crawl has met it: it is outside the site, or no sitemap, list or followed link leads to it.\n"+
			"  To add it: %s\n", suggest(l.cmd, "index", "add", url))
	}
	return err
}

// print writes the entries with show, or as JSON, and tells whether there were any.
func (l *logCommand) print(entries iter.Seq2[storage.LogEntry, error], show func(io.Writer, storage.LogEntry)) (found bool, err error) {
	out := bufio.NewWriter(l.cmd.OutOrStdout())
	for entry, err := range entries {
		if err != nil {
			return found, err
		}
		found = true
		if !l.asJSON {
			show(out, entry)
		} else if err := writeJSON(out, entry); err != nil {
			return found, err
		}
	}
	return found, out.Flush()
}

// lookalikes returns the URLs that a person takes for a normalised one: with either scheme, and with and without www
// and a final slash.
func lookalikes(url string) (urls []string) {
	_, rest, _ := strings.Cut(url, "://")
	rest = strings.TrimSuffix(strings.TrimPrefix(rest, "www."), "/")
	for _, start := range []string{"https://", "https://www.", "http://", "http://www."} {
		urls = append(urls, start+rest, start+rest+"/")
	}
	return urls
}

// listEntry writes one line, whose fields are separated by tabs.
func listEntry(w io.Writer, e storage.LogEntry, withSource bool) {
	when, status := "-", "-"
	if !e.Time.IsZero() {
		when = e.Time.Format(time.RFC3339)
	}
	if e.Status != 0 {
		status = strconv.Itoa(e.Status)
	}
	fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s", when, e.Outcome, status, printable(e.URL), printable(e.Reason))
	if withSource {
		fmt.Fprint(w, "\t", printable(e.Source))
	}
	fmt.Fprintln(w)
}

func explainEntry(w io.Writer, e storage.LogEntry) {
	standing := "is not in the index"
	if e.InIndex {
		standing = "is in the index"
	}
	fmt.Fprintf(w, "%s %s.\n  source:  %s\n  outcome: %s\n", printable(e.URL), standing, printable(e.Source), e.Outcome)
	if e.Reason != "" {
		fmt.Fprintln(w, "  reason: ", printable(e.Reason))
	}
	if e.Status != 0 {
		fmt.Fprintln(w, "  status: ", e.Status)
	}
	if !e.Time.IsZero() {
		fmt.Fprintln(w, "  time:   ", e.Time.Format(time.RFC3339))
	}
	fmt.Fprintln(w, "  found:  ", printable(whereFound(e)))
}

func whereFound(e storage.LogEntry) string {
	switch {
	case e.Role == storage.RoleGuessedSitemap:
		return "among the usual addresses of a sitemap"
	case e.Role == storage.RoleUnlinked:
		return "by an earlier run, on " + cmp.Or(e.FoundOn, "the user's list")
	case e.FoundOn != "":
		return "on " + e.FoundOn
	case e.Role == storage.RoleStart:
		return "among the start URLs"
	}
	return "in the URL list, or added with `rendex index add`"
}
