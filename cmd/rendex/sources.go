package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/storage"
)

// The sources that this file finds have unchecked settings, and their secrets are not looked up.

// configuredSource returns the source that the file lists under a name.
func configuredSource(config *configs.Config, name string) (crawl.Source, bool) {
	for _, source := range config.Sources() {
		if source.Name == name {
			return source, true
		}
	}
	return crawl.Source{}, false
}

func configuredNames(config *configs.Config) (names []string) {
	for _, source := range config.Sources() {
		names = append(names, source.Name)
	}
	return names
}

// knownSource returns a source that is configured, or that has been crawled into the index.
func knownSource(ctx context.Context, config *configs.Config, db *storage.DB, name string) (crawl.Source, error) {
	if source, ok := configuredSource(config, name); ok {
		return source, nil
	}
	urls, err := db.StartURLs(ctx, name)
	if err != nil {
		return crawl.Source{}, err
	}
	if len(urls) == 0 {
		return crawl.Source{}, fmt.Errorf("%w: %q is not configured, and has not been crawled", storage.ErrUnknownSource, name)
	}
	source, err := config.SourceAt(urls[0])
	source.Name, source.URLs = name, urls
	return source, err
}

// onlyOne returns the one name that the user can mean without --source.
func onlyOne(names []string) (string, error) {
	switch len(names) {
	case 0:
		return "", asUsage(errors.New("there is no source yet: crawl a site first"))
	case 1:
		return names[0], nil
	}
	return "", asUsage(fmt.Errorf("there are several sources: choose %s with --source", oneOf(names)))
}

// sourceOfPage returns the named source, or else the one that has met the URL, covers it, or is the only one.
func sourceOfPage(ctx context.Context, config *configs.Config, db *storage.DB, name, url string) (crawl.Source, error) {
	spellings, err := spellingsOf(config, url)
	if err != nil {
		return crawl.Source{}, asUsage(err)
	}
	if name != "" {
		return knownSource(ctx, config, db, name)
	}
	var names []string
	for entry, err := range db.Log(ctx, "", storage.LogFilter{}, spellings...) {
		if err != nil {
			return crawl.Source{}, err
		}
		if !slices.Contains(names, entry.Source) {
			names = append(names, entry.Source)
		}
	}
	if len(names) == 0 {
		if names, err = db.Sources(ctx); err != nil {
			return crawl.Source{}, err
		}
		if covering, err := config.SourceAt(url); err == nil && slices.Contains(names, covering.Name) {
			names = []string{covering.Name}
		}
	}
	if name, err = onlyOne(names); err != nil {
		return crawl.Source{}, fmt.Errorf("%s: %w", spellings[0], err)
	}
	return knownSource(ctx, config, db, name)
}

// sourceOfJar returns the named source, or else the only one. The name may also be the URL or host of a site that has not
// been crawled yet. db is nil if there is no index.
func sourceOfJar(ctx context.Context, config *configs.Config, db *storage.DB, name string) (source crawl.Source, err error) {
	var indexed []string
	if db != nil {
		if indexed, err = db.Sources(ctx); err != nil {
			return source, err
		}
	}
	if name == "" {
		choices := configuredNames(config)
		if len(choices) == 0 {
			choices = indexed
		}
		if len(choices) == 0 {
			return source, asUsage(errors.New("there is no source yet: name its site, as in --source example.com"))
		}
		if name, err = onlyOne(choices); err != nil {
			return source, err
		}
	}
	if source, ok := configuredSource(config, name); ok {
		return source, nil
	}
	if !slices.Contains(indexed, name) {
		source, err = config.SourceAt(name)
		return source, asUsage(err)
	}
	source, err = knownSource(ctx, config, db, name)
	if errors.Is(err, storage.ErrUnknownSource) { // it was named by its site, and has not been crawled
		source, err = config.SourceAt(name)
		source.Name, source.URLs = name, []string{name}
		return source, asUsage(err)
	}
	return source, err
}

// explainUnconfigured says how to crawl again a source that only the index knows: the named one, or else its only one.
// It returns nil if there is no such source.
func explainUnconfigured(cmd *cobra.Command, config *configs.Config, name string) error {
	if _, configured := configuredSource(config, name); configured || name == "" && len(config.Sources()) > 0 {
		return nil
	}
	db, err := storage.Open(cmd.Context(), config.DB)
	if err != nil {
		return nil
	}
	defer db.Close()
	if names, _ := db.Sources(cmd.Context()); len(names) == 1 {
		name = cmp.Or(name, names[0])
	}
	if name == "" {
		return nil
	}
	source, err := knownSource(cmd.Context(), config, db, name)
	if err != nil {
		return nil
	}
	args := append([]string{"crawl"}, source.URLs...)
	if name != source.DefaultName() {
		args = append(args, "--source", name)
	}
	return fmt.Errorf("%s is not listed in %s: to crawl it again, run `%s` with the flags that you gave before",
		name, cmp.Or(config.File, configs.DefaultFile), suggest(cmd, args...))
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
