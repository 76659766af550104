package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/storage"
)

func newIndexCommand() *cobra.Command {
	cmd := asParent(&cobra.Command{
		Use:   "index",
		Short: "Add or remove single pages, or empty a source",
		Example: `  rendex index add example.com/unlinked
  rendex index remove example.com/draft
  rendex index empty --source example.com`,
	})
	cmd.PersistentFlags().String("source", "", "the `name` of the source, if the URL does not tell")
	add := &cobra.Command{
		Use:   "add URL...",
		Short: "Index pages now and in every later crawl, whatever the rules say",
		Args:  needs("give the URL of the page to add"),
		RunE:  func(cmd *cobra.Command, urls []string) error { return forEachPage(cmd, urls, addPage) },
	}
	addLoginFlags(add)
	addBrowserFlags(add)
	addFileFlags(add)
	cmd.AddCommand(add, &cobra.Command{
		Use:   "remove URL...",
		Short: "Remove pages, and keep them out of later crawls",
		Args:  needs("give the URL of the page to remove"),
		RunE:  func(cmd *cobra.Command, urls []string) error { return forEachPage(cmd, urls, removePage) },
	}, &cobra.Command{
		Use:   "empty",
		Short: "Delete all of a source's pages and its log",
		Args:  noArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return emptySource(cmd) },
	})
	return cmd
}

// pageEdit changes one page of a source, whose settings are unchecked and have no secrets.
type pageEdit func(cmd *cobra.Command, config *configs.Config, db *storage.DB, source crawl.Source, url string) error

func forEachPage(cmd *cobra.Command, urls []string, edit pageEdit) error {
	return withIndex(cmd, func(config *configs.Config, db *storage.DB) (err error) {
		sources := make([]crawl.Source, len(urls))
		for i, url := range urls {
			if sources[i], err = sourceOfPage(cmd.Context(), config, db, sourceFlag(cmd), url); err != nil {
				return err
			}
		}
		for i, url := range urls {
			if err := edit(cmd, config, db, sources[i], url); err != nil {
				return err
			}
		}
		return nil
	})
}

func addPage(cmd *cobra.Command, config *configs.Config, db *storage.DB, source crawl.Source, url string) error {
	urls := source.URLs
	if _, configured := configuredSource(config, source.Name); configured {
		urls = nil
	}
	selections, err := config.Select(urls, source.Name)
	if err != nil {
		return asUsage(err)
	}
	_, err = crawl.Add(cmd.Context(), db, selections[0].Source, []string{url}, nil)
	if failure, ok := errors.AsType[*crawl.StartError](err); ok {
		err = fmt.Errorf("the page could not be indexed, so it was not added: %s", failure.Cause)
	}
	if err == nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "Added %s to %s.\n", printable(url), printable(source.Name))
	}
	return err
}

func removePage(cmd *cobra.Command, _ *configs.Config, db *storage.DB, source crawl.Source, url string) error {
	removed, err := crawl.Remove(cmd.Context(), db, source, url)
	if err != nil {
		return err
	}
	if len(removed) == 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s was not in %s. Later crawls will leave it out.\n", printable(url), printable(source.Name))
	}
	for _, url := range removed {
		fmt.Fprintf(cmd.ErrOrStderr(), "Removed %s from %s. Later crawls will leave it out.\n", printable(url), printable(source.Name))
	}
	return nil
}

func emptySource(cmd *cobra.Command) error {
	return withIndex(cmd, func(_ *configs.Config, db *storage.DB) error {
		name := sourceFlag(cmd)
		if name == "" {
			names, err := db.Sources(cmd.Context())
			if err != nil {
				return err
			}
			if name, err = onlyOne(names); err != nil {
				return err
			}
		}
		documents, err := db.Empty(cmd.Context(), name)
		if err != nil {
			return err
		}
		left, err := db.Sources(cmd.Context())
		if err != nil {
			return err
		}
		if slices.Contains(left, name) {
			fmt.Fprintf(cmd.ErrOrStderr(), "Removed %s from %s.\n", count(documents, "page"), printable(name))
		} else {
			fmt.Fprintf(cmd.ErrOrStderr(), "Removed the source %s, which had no pages.\n", printable(name))
		}
		return nil
	})
}
