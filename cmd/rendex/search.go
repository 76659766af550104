package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/storage"
	"github.com/rendex/rendex/storage/search"
)

const (
	titleStyle style = "1"
	urlStyle   style = "36"
	matchStyle style = "1;33"
)

func newSearchCommand() *cobra.Command {
	var (
		query  search.Query
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:        "search QUERY",
		SuggestFor: []string{"query", "find"},
		Short:      "Search the index",
		Long: `Search the index, also while a crawl is running.

  opening hours       the words, in any form that has the same stem
  "opening hours"     the words together
  hours -holiday      not the word holiday (put -- before the query, or quote it)
  open*               any word that begins so
  file_type:pdf       a field's value; also title:, url:, author: and mapped fields
  price:10..20        a range; also date:>=2024-05`,
		Example: `  rendex search opening hours
  rendex search '"opening hours" -holiday' --json
  rendex search --filter file_type:pdf --sort -date --facet author`,
		Args: func(_ *cobra.Command, words []string) error {
			if !query.Browses() && strings.TrimSpace(strings.Join(words, "")) == "" {
				return errors.New("there is nothing to search for: add some words")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, words []string) error {
			if query.Limit < 1 || query.Limit > search.MaxLimit {
				return asUsage(fmt.Errorf("--limit is %d: use 1 to %d", query.Limit, search.MaxLimit))
			}
			if err := query.Validate(); err != nil {
				return asUsage(err)
			}
			query.Text = strings.Join(words, " ")
			return withIndex(cmd, func(config *configs.Config, db *storage.DB) error {
				if !asJSON {
					return searchAndPrint(cmd, db, config.Search, query)
				}
				response, err := search.New(db, config.Search).Search(cmd.Context(), query)
				if err != nil {
					return err
				}
				return writeJSON(cmd.OutOrStdout(), response)
			})
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&asJSON, "json", false, "print the results as one JSON object")
	flags.IntVar(&query.Limit, "limit", search.DefaultLimit, "the greatest `number` of results to print")
	flags.IntVar(&query.Offset, "offset", 0, "the `number` of results to pass over")
	flags.StringVar(&query.Source, "source", "", "search only the source with this `name`")
	flags.StringVar(&query.Group, "group", "", "search only the result group with this `name`")
	flags.StringArrayVar(&query.Filters, "filter", nil, "keep the results with this `field:value`; may be repeated")
	flags.StringArrayVar(&query.Facets, "facet", nil, "count the values of this `field`, or with * of the usual ones; may be repeated")
	flags.StringVar(&query.Sort, "sort", "", "order by this `field`, descending with - before it")
	flags.BoolVar(&query.Exact, "exact", false, "require every word, and correct no spelling")
	return cmd
}

// searchAndPrint prints the results for a person to read, and on stderr their number and how the query was read.
func searchAndPrint(cmd *cobra.Command, db *storage.DB, opts search.Options, query search.Query) error {
	response, err := search.New(db, opts).Search(cmd.Context(), query)
	if err != nil {
		return err
	}
	notes := cmd.ErrOrStderr()
	for _, field := range response.UnknownFields {
		fmt.Fprintf(notes, "No page has values of the field %q: `rendex fields` lists the mapped ones.\n\n", field)
	}
	if response.Correction != "" {
		fmt.Fprintf(notes, "Searched for %q; --exact keeps your spelling.\n\n", response.Correction)
	}
	if response.Relaxed && response.Total > 0 {
		fmt.Fprint(notes, "No page has all of the words; these have some.\n\n")
	}
	if err := printResults(cmd.OutOrStdout(), response); err != nil {
		return err
	}
	switch shown, total := len(response.Results), count(response.Total, "result"); {
	case response.Total == 0:
		return explainNoMatch(cmd, db, query)
	case shown == 0:
		fmt.Fprintf(notes, "--offset passes over all of %s.\n", total)
	case shown == response.Total:
		fmt.Fprintf(notes, "%s.\n", total)
	case query.Offset == 0 && query.Sort == "":
		fmt.Fprintf(notes, "The best %d of %s.\n", shown, total)
	default:
		fmt.Fprintf(notes, "%d to %d of %s.\n", query.Offset+1, query.Offset+shown, total)
	}
	return nil
}

func explainNoMatch(cmd *cobra.Command, db *storage.DB, query search.Query) error {
	empty, err := isEmpty(cmd.Context(), db, query.Source)
	switch notes := cmd.ErrOrStderr(); {
	case err != nil:
		return err
	case empty:
		fmt.Fprintf(notes, "There are no pages to search. To see what became of each URL: %s\n", suggest(cmd, "log"))
	case query.Group != "":
		fmt.Fprintf(notes, "No page in the group %q matches.\n", query.Group)
	default:
		fmt.Fprintf(notes, "No page matches %q.\n", strings.TrimSpace(query.Text+" "+strings.Join(query.Filters, " ")))
	}
	return nil
}

// isEmpty tells whether a source, or with no name the index, has no documents.
func isEmpty(ctx context.Context, db *storage.DB, source string) (bool, error) {
	for _, err := range db.Documents(ctx, source, storage.PartCitations, storage.PartHTML, storage.PartMetadata) {
		return false, err
	}
	return true, nil
}

func printResults(w io.Writer, response search.Response) error {
	title, url, match := styleFor(w, titleStyle), styleFor(w, urlStyle), styleFor(w, matchStyle)
	out := bufio.NewWriter(w)
	for _, result := range response.Results {
		fmt.Fprintf(out, "%s\n  %s\n", title.paint(cmp.Or(result.Title, "(no title)")), url.paint(result.Link))
		if result.Snippet != "" {
			fmt.Fprintf(out, "  %s\n", highlight(result, match))
		}
		if len(result.Missing) > 0 {
			fmt.Fprintf(out, "  Without: %s\n", printable(strings.Join(result.Missing, ", ")))
		}
		fmt.Fprintln(out)
	}
	for _, facet := range response.Facets {
		fmt.Fprintln(out, title.paint(facet.Field))
		for _, value := range facet.Values {
			fmt.Fprintf(out, "%8d  %s\n", value.Count, printable(value.Value))
		}
		fmt.Fprintln(out)
	}
	return out.Flush()
}

// highlight returns the result's snippet, printable, with its matches in the given style.
func highlight(result search.Result, match style) string {
	var line strings.Builder
	end := 0
	for _, r := range result.Highlights {
		line.WriteString(printable(result.Snippet[end:r.Start]))
		line.WriteString(match.paint(result.Snippet[r.Start:r.End]))
		end = r.End
	}
	return line.String() + printable(result.Snippet[end:])
}
