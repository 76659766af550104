// Package configs fills in the settings of sources from rendex.yaml, RENDEX_* variables and flags. A flag beats a
// variable, which beats a source's own value in the file, which beats the value at the file's top level.
//
// The keys are the mapstructure tags of [crawl.Source] and of the structs within it, so a new field there is a new
// key and a new variable here. Every error is one line that says where the mistake is and what to write.
package configs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/cluster"
	"github.com/rendex/rendex/crawl/fetch"
	"github.com/rendex/rendex/storage/search"
)

// The files that are used when the user names none.
const (
	DefaultFile = "rendex.yaml"
	DefaultDB   = "rendex.db"
)

// Config is the settings from every layer. Their keys and types have been checked. Their values are checked when a
// source is selected, because a flag may suit one source and not another.
type Config struct {
	// File is the file that was read. It is empty if there was none.
	File string
	// Warnings name the values in it that are taken as they stand, and may be meant otherwise. They hold no secret.
	Warnings []string
	// DB is the path of the index.
	DB string
	// Search has been checked. Server is checked by the command that uses it.
	Search search.Options
	Server Server

	// AskPassword, unless nil, supplies the password of a selected source that has a username and lacks one.
	AskPassword func(crawl.Source) (string, error)

	// defaults is the top level. anonymous is the same without the file's credentials.
	defaults, anonymous entry
	sources             []entry
	// declared are the sources that the file names and gives no URL.
	declared []crawl.Source
	// headers are those from the command line.
	headers map[string]string
	// nats may hold references to secrets, if its URL is from the file.
	nats       cluster.Options
	natsInFile bool
}

// entry is a configured source, or the defaults for one.
type entry struct {
	crawl.Source
	// written is the source as the file alone has it, from the settings inFile. place is where it begins, for messages.
	written crawl.Source
	inFile  settings
	place   string
	// from tells where each key that is set got its value.
	from map[string]layer
}

// program is the settings that belong to no source.
type program struct {
	DB     string          `mapstructure:"db"`
	Search search.Options  `mapstructure:",squash"`
	Server Server          `mapstructure:",squash"`
	NATS   cluster.Options `mapstructure:",squash"`
}

// Load reads the file that the flag "config" or RENDEX_CONFIG names, or else rendex.yaml if there is one. Each flag
// that is named after a key, with hyphens for underscores, sets that key. Flags may be nil.
func Load(flags *pflag.FlagSet) (*Config, error) {
	named := os.Getenv(variable("config"))
	if flag := changedFlag(flags, "config"); flag != nil {
		named = flag.Value.String()
	}
	f, err := readFile(cmp.Or(named, DefaultFile))
	switch {
	case errors.Is(err, fs.ErrNotExist) && named == "":
		f = &file{}
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no file %s: correct --config or RENDEX_CONFIG", named)
	case err != nil:
		return nil, err
	}

	own := program{DB: DefaultDB, Search: search.DefaultOptions(), Server: defaultServer()}
	from := map[string]layer{}
	if err := (layers{top: f.top, outside: true, flags: flags, from: from}).fill(&own); err != nil {
		return nil, err
	}
	if own.DB == "" {
		return nil, errors.New("db is empty: name a file, such as " + DefaultDB)
	}
	if err := own.Search.Validate(); err != nil {
		return nil, err
	}
	c := &Config{File: f.path, DB: own.DB, Search: own.Search, Server: own.Server}
	c.nats, c.natsInFile = own.NATS, from["nats"].inFile()
	if c.headers, err = flagHeaders(flags); err != nil {
		return nil, err
	}
	if c.defaults, err = newEntry(f.top, nil, flags); err != nil {
		return nil, err
	}
	if c.anonymous, err = newEntry(f.top.withoutCredentials(), nil, flags); err != nil {
		return nil, err
	}
	c.defaults.place, c.anonymous.place = f.path, f.path
	for _, section := range f.sources {
		if err := c.addSource(f, section, flags); err != nil {
			return nil, err
		}
	}
	c.Warnings = f.warnings
	return c, nil
}

func newEntry(top, own settings, flags *pflag.FlagSet) (entry, error) {
	e := entry{Source: crawl.DefaultSource(), written: crawl.DefaultSource(), inFile: settings{}, from: map[string]layer{}}
	maps.Copy(e.inFile, top)
	maps.Copy(e.inFile, own)
	if err := (layers{top: top, own: own}).fill(&e.written); err != nil {
		return e, err
	}
	if err := e.checkNested(); err != nil {
		return e, err
	}
	err := layers{top: top, own: own, outside: true, flags: flags, from: e.from}.fill(&e.Source)
	return e, err
}

func (c *Config) addSource(f *file, s section, flags *pflag.FlagSet) error {
	e, err := newEntry(f.top, s.settings, flags)
	if err != nil {
		return err
	}
	if e.Sitemaps, err = normalise(e.Sitemaps); err != nil {
		return fmt.Errorf("%s: %w", s.settings["sitemaps"].place(), err)
	}
	e.URLs = append(e.URLs, e.Sitemaps...)
	crawled := len(e.URLs) > 0 || e.URLListFile != ""
	if !crawled && (e.Name == "" || !s.onlyDeclares()) {
		return fmt.Errorf("%s: this source has no urls: add a line such as urls: https://example.com, "+
			"or for pushed documents give only a name and an audience", s.place)
	}
	if e.URLs, err = normalise(e.URLs); err != nil {
		return fmt.Errorf("%s: %w", s.settings["urls"].place(), err)
	}
	e.Name = cmp.Or(e.Name, e.DefaultName())
	if c.named(e.Name) != nil || c.declares(e.Name) {
		return fmt.Errorf("%s: two sources are named %q: give each a name of its own", s.place, e.Name)
	}
	e.place = s.place
	if crawled {
		c.sources = append(c.sources, e)
	} else {
		c.declared = append(c.declared, e.Source)
	}
	return nil
}

// onlyDeclares tells whether a source's settings are an audience, and no others that would be for a crawl.
func (s section) onlyDeclares() bool {
	for name := range s.settings {
		if name != "name" && name != "audience" && name != "schedule" {
			return false
		}
	}
	_, hasAudience := s.settings["audience"]
	return hasAudience
}

func (c *Config) declares(name string) bool {
	return slices.ContainsFunc(c.declared, func(s crawl.Source) bool { return s.Name == name })
}

// Declared returns the sources that the file gives a name and an audience, and no URL. Their documents are pushed, or
// crawled from the command line. They are unchecked, and none is among [Config.Sources].
func (c *Config) Declared() []crawl.Source { return c.declared }

// Only returns the configuration with one source, which must have a name and normalised URLs, in place of its own.
func (c *Config) Only(source crawl.Source) *Config {
	only := *c
	only.sources, only.declared, only.headers = []entry{{Source: source, written: source}}, nil, nil
	return &only
}

// named returns the configured source with that name, or nil.
func (c *Config) named(name string) *entry {
	if i := slices.IndexFunc(c.sources, func(e entry) bool { return e.Name == name }); i >= 0 {
		return &c.sources[i]
	}
	return nil
}

// Defaults returns the settings of a source that the file does not list, unchecked and with no name or URLs.
func (c *Config) Defaults() crawl.Source { return c.defaults.Source }

// ready returns the settings of a group, checked and with their secrets.
func (c *Config) ready(g group) (crawl.Source, error) {
	e := g.settings
	source, written := e.Source, e.written
	source.Name, source.URLs, written.URLs = g.name, g.urls, g.urls
	source.Sitemaps = slices.DeleteFunc(slices.Clone(e.Sitemaps), func(url string) bool { return !slices.Contains(g.urls, url) })
	if g.name != e.Name { // the settings are only borrowed
		source.URLListFile, written.URLListFile = "", ""
	}
	if err := c.addSecrets(&source, e); err != nil {
		return crawl.Source{}, err
	}
	err := validate(source)
	// The file is blamed only for a mistake that it has without the flags and variables.
	if err != nil && fmt.Sprint(validate(written)) == err.Error() {
		err = fmt.Errorf("%s: %w", e.placeOf(e.culprit(written)), err)
	}
	if e.Name == "" {
		// A run would mark the source private for it, and the top level's audience opens no private source that is unlisted.
		source.Audience = nil
	}
	return source, err
}

// validate also reads the files that the source names, so that a mistake in one is found before anything is written.
func validate(source crawl.Source) error {
	if err := source.Validate(); err != nil {
		return err
	}
	client, err := fetch.New(source.Fetch, source.URLs)
	if err == nil {
		client.Close()
	}
	return err
}
