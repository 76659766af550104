package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/storage"
)

func newLogCommand() *cobra.Command {
	var source, outcome string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "log [URL]",
		Short: "List what became of each URL, or say why one is in the index or not",
		Example: `  rendex log --outcome failed
  rendex log https://example.com/pricing`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			filter := storage.LogFilter{Outcome: storage.Outcome(strings.ToLower(outcome))}
			if outcome != "" && !slices.Contains(storage.Outcomes(), filter.Outcome) {
				return asUsage(fmt.Errorf("--outcome is %q: use one of %v", outcome, storage.Outcomes()))
			}
			config, err := loadConfig(cmd)
			if err != nil {
				return err
			}
			var spellings []string
			if len(args) > 0 {
				if spellings, err = spellingsOf(config, args[0]); err != nil {
					return asUsage(err)
				}
			}
			return withIndexOf(cmd, config, func(db *storage.DB) error {
				sources, err := db.Sources(cmd.Context())
				if err != nil {
					return err
				}
				show := explainEntry
				if len(args) == 0 {
					show = func(w io.Writer, e storage.LogEntry) { listEntry(w, e, source == "" && len(sources) > 1) }
				}
				out, shown := bufio.NewWriter(cmd.OutOrStdout()), 0
				for entry, err := range db.Log(cmd.Context(), source, filter, spellings...) {
					if shown++; err == nil && asJSON {
						err = writeJSON(out, entry)
					} else if err == nil {
						show(out, entry)
					}
					if err != nil {
						return err
					}
				}
				if shown == 0 && len(args) > 0 && outcome == "" && !asJSON {
					fmt.Fprintf(out, "%s is not in the index.\n  No crawl has met it: it is outside the site, or no sitemap, list "+
						"or followed link leads to it.\n  To add it: %s\n", printable(spellings[0]), suggest(cmd, "index", "add", spellings[0]))
				}
				return out.Flush()
			})
		},
	}
	cmd.Flags().StringVar(&source, "source", "", "show only the source with this `name`")
	cmd.Flags().StringVar(&outcome, "outcome", "", fmt.Sprintf("show only this `outcome`, one of %v", storage.Outcomes()))
	cmd.Flags().BoolVar(&asJSON, "json", false, "print each entry as a line of JSON")
	return cmd
}

// spellingsOf returns the URLs under which any source may know a typed one. The first is the normalised URL.
func spellingsOf(config *configs.Config, typed string) ([]string, error) {
	source, err := config.SourceAt(typed)
	if err != nil {
		return nil, err
	}
	normal, identity, key, err := source.Spellings(typed)
	return []string{normal, identity, key}, err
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
