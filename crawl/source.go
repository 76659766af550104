package crawl

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/storage"
)

// DefaultDelay is the pause between the pages of a host that is not on loopback.
const DefaultDelay = 250 * time.Millisecond

// defaultMaxRedirects is the limit that browsers have, and mostRedirects the highest that can be set.
const (
	defaultMaxRedirects = 20
	mostRedirects       = 100
)

// maxRetries keeps the time that a failing URL can hold a run to a few minutes.
const maxRetries = 10

// Source is what to crawl, and how. Begin with [DefaultSource].
type Source struct {
	// Name tells the source from others in the index. If it is empty, it is [Source.DefaultName].
	Name string `mapstructure:"name" json:"name"`
	// URLs are the sites and sitemaps to start from, as a user types them.
	URLs []string `mapstructure:"urls" json:"urls"`
	// Sitemaps are further URLs to start from, which are read as sitemaps even if they are HTML pages.
	Sitemaps []string `mapstructure:"sitemaps" json:"sitemaps,omitempty"`
	// URLListFile names a file of pages to index, one a line.
	URLListFile string `mapstructure:"url_list_file" json:"url_list_file,omitempty"`
	// Delay is the least time between the pages of a host. If it is nil, that is DefaultDelay, or none on loopback.
	// A server can ask for more.
	Delay *time.Duration `mapstructure:"delay" json:"delay,omitempty"`
	// Retries is how many more times a URL is tried after a failure that may pass.
	Retries int `mapstructure:"retries" json:"retries"`
	// RetryDelay is the pause before the first of them. It doubles with each further one.
	RetryDelay time.Duration `mapstructure:"retry_delay" json:"retry_delay"`
	// MaxRedirects is the length of the longest chain that is followed.
	MaxRedirects int `mapstructure:"max_redirects" json:"max_redirects"`
	// SkipStartErrors lets a run go on without a start URL that cannot be read.
	SkipStartErrors bool `mapstructure:"skip_start_errors" json:"skip_start_errors"`

	// Schedule and Audience are for the server, and have no part in a crawl. If Audience is nil, it is everyone,
	// unless the index has the source as private.
	Schedule []Schedule `mapstructure:"schedule" json:"-"`
	Audience *Audience  `mapstructure:"audience" json:"-"`

	Limits  Limits  `mapstructure:",squash" json:"limits"`
	Updates Updates `mapstructure:",squash" json:"updates"`

	visit.Options `mapstructure:",squash"`

	// only, unless nil, holds the pages that a run is confined to.
	only []string
	// entire is set by [Source.Entire].
	entire bool
	// dry is set by [DryRun], which keeps the saved login itself.
	dry bool
	// desk, unless nil, is lent the visitor of a run.
	desk *Desk
	// workers is set by [Source.Via].
	workers Workers
}

// DefaultSource returns a source with the default settings.
func DefaultSource(urls ...string) Source {
	return Source{
		URLs: urls, Retries: 3, RetryDelay: firstBackoff, MaxRedirects: defaultMaxRedirects, SkipStartErrors: true,
		Updates: Updates{Mode: Rescan, MaxAge: defaultMaxAge}, Options: visit.DefaultOptions(),
		Schedule: []Schedule{{Cron: "daily"}},
	}
}

// Validate returns the first mistake in the source, or in its URL list.
func (s Source) Validate() error {
	s, err := s.resolve()
	if err == nil {
		_, err = s.Homes()
	}
	return err
}

// Homes checks the URL list, and returns the URLs whose origins get the source's credentials: its start URLs, or else
// the first in the list.
func (s Source) Homes() ([]string, error) {
	homes := s.URLs
	for url, err := range readURLList(s.URLListFile) {
		if err != nil {
			return nil, err
		}
		if len(homes) == 0 {
			homes = []string{url}
		}
	}
	return homes, nil
}

// NewVisitor returns a visitor in this process for a source whose URLs are normalised. The caller must Close it.
func (s Source) NewVisitor() (*visit.Visitor, error) {
	homes, err := s.Homes()
	if err != nil {
		return nil, err
	}
	return visit.New(s.Options, homes)
}

// resolve validates the source, and returns it with a name and with normalised URLs, which include its Sitemaps.
func (s Source) resolve() (Source, error) {
	switch {
	case len(s.URLs)+len(s.Sitemaps) == 0 && s.URLListFile == "":
		return s, errors.New("there is no URL to crawl: give the address of a site or a sitemap")
	case s.Updates.Mode == "" && s.Render == "":
		return s, errors.New("the source lacks its settings: begin with crawl.DefaultSource")
	case s.Delay != nil && *s.Delay < 0:
		return s, fmt.Errorf("delay is %s: it must not be negative", s.Delay)
	case s.Retries < 0 || s.Retries > maxRetries:
		return s, fmt.Errorf("retries is %d: it must be between 0 and %d", s.Retries, maxRetries)
	case s.RetryDelay < 0 || s.RetryDelay > time.Hour:
		return s, fmt.Errorf("retry_delay is %s: it must be between 0 and 1h", s.RetryDelay)
	case s.MaxRedirects < 0 || s.MaxRedirects > mostRedirects:
		return s, fmt.Errorf("max_redirects is %d: it must be between 0 and %d", s.MaxRedirects, mostRedirects)
	}
	urls := slices.Clone(s.URLs)
	for i, typed := range s.URLs {
		var err error
		if urls[i], err = scope.Start(typed); err != nil {
			return s, err
		}
	}
	s.Sitemaps = slices.Clone(s.Sitemaps)
	for i, typed := range s.Sitemaps {
		var err error
		if s.Sitemaps[i], err = scope.Start(typed); err != nil {
			return s, err
		}
		if !slices.Contains(urls, s.Sitemaps[i]) {
			urls = append(urls, s.Sitemaps[i])
		}
	}
	s.URLs = urls
	s.Name = cmp.Or(s.Name, s.DefaultName())
	s.Updates.Mode = Mode(strings.ToLower(string(s.Updates.Mode)))
	_, scheduleErr := s.Timetables()
	return s, cmp.Or(s.Limits.validate(), s.Updates.validate(), scheduleErr, s.Audience.Validate(), s.Options.Validate())
}

// DefaultName returns the host and port of the first URL, which must be normalised, or else the name of the URL list.
func (s Source) DefaultName() string {
	if len(s.URLs) == 0 {
		return filepath.Base(s.URLListFile)
	}
	_, host, _ := strings.Cut(scope.Origin(s.URLs[0]), "://")
	return host
}

// givesAsSitemap tells whether a target is one of the source's Sitemaps, or where one redirects.
func (s Source) givesAsSitemap(t storage.Target) bool {
	return t.Role == storage.RoleStart && slices.Contains(s.Sitemaps, firstOf(t))
}

// DelayFor returns the pause that the source itself keeps between the pages of an origin.
func (s Source) DelayFor(origin string) time.Duration {
	switch {
	case s.Delay != nil:
		return *s.Delay
	case scope.IsLoopback(origin + "/"):
		return 0
	}
	return DefaultDelay
}
