package crawl

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/storage"
)

// DefaultDelay is the pause between the pages of a host that is not on loopback.
const DefaultDelay = 250 * time.Millisecond

// maxRetries keeps the time that a failing URL can hold a run to a few minutes.
const maxRetries = 10

// Source is what to crawl, and how. Begin with [DefaultSource].
type Source struct {
	// Name tells the source from others in the index. If it is empty, it is the first URL's host and port.
	Name string `mapstructure:"name" json:"name"`
	// URLs are the sites and sitemaps to start from, as a user types them.
	URLs []string `mapstructure:"urls" json:"urls"`
	// Sitemaps are further URLs to start from, which are read as sitemaps even if they are HTML pages.
	Sitemaps []string `mapstructure:"sitemaps" json:"sitemaps,omitempty"`
	// Delay is the least time between the pages of a host. If it is nil, that is DefaultDelay, or none on loopback.
	// A server can ask for more.
	Delay *time.Duration `mapstructure:"delay" json:"delay,omitempty"`
	// Retries is how many more times a URL is tried after a failure that may pass.
	Retries int `mapstructure:"retries" json:"retries"`

	visit.Options `mapstructure:",squash"`
}

// DefaultSource returns a source with the default settings.
func DefaultSource(urls ...string) Source {
	return Source{URLs: urls, Retries: 3, Options: visit.DefaultOptions()}
}

// Validate returns the first mistake in the source.
func (s Source) Validate() error {
	_, err := s.resolve()
	return err
}

// resolve validates the source, and returns it with a name and with normalised URLs, which include its Sitemaps.
func (s Source) resolve() (Source, error) {
	switch {
	case len(s.URLs)+len(s.Sitemaps) == 0:
		return s, errors.New("there is no URL to crawl: give the address of a site or a sitemap")
	case s.Delay != nil && *s.Delay < 0:
		return s, fmt.Errorf("delay is %s: it must not be negative", s.Delay)
	case s.Retries < 0 || s.Retries > maxRetries:
		return s, fmt.Errorf("retries is %d: it must be between 0 and %d", s.Retries, maxRetries)
	}
	urls := make([]string, len(s.URLs))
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
	if s.Name == "" {
		_, s.Name, _ = strings.Cut(scope.Origin(urls[0]), "://")
	}
	return s, s.Options.Validate()
}

// givesAsSitemap tells whether a target is one of the source's Sitemaps, or where one redirects.
func (s Source) givesAsSitemap(t storage.Target) bool {
	first := t.URL
	if len(t.Redirects) > 0 {
		first = t.Redirects[0]
	}
	return t.Role == storage.RoleStart && slices.Contains(s.Sitemaps, first)
}

// delayFor returns the pause that the source itself keeps between the pages of an origin.
func (s Source) delayFor(origin string) time.Duration {
	switch {
	case s.Delay != nil:
		return *s.Delay
	case scope.IsLoopback(origin + "/"):
		return 0
	}
	return DefaultDelay
}
