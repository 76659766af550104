package configs

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rendex/rendex/crawl/cluster"
)

// NATS returns the way to the workers, checked and with its secrets. Its URL is empty if none is set.
func (c *Config) NATS() (opts cluster.Options, err error) {
	opts = c.nats
	if opts.URL == "" {
		return opts, nil
	}
	if c.natsInFile {
		if opts.URL, err = expandServers(opts.URL, filepath.Dir(c.File)); err != nil {
			return opts, fmt.Errorf("%s: nats: %w", c.File, err)
		}
	}
	return opts, opts.Validate()
}

// userInURL matches the user and password of a URL, as they are written.
var userInURL = regexp.MustCompile(`://[^@,]*@`)

// expandServers is expand for a list of URLs. What a reference gives as a user or password is escaped.
func expandServers(urls, folder string) (string, error) {
	var first error
	urls = userInURL.ReplaceAllStringFunc(urls, func(user string) string {
		return reference.ReplaceAllStringFunc(user, func(match string) string {
			value, err := lookUp(match, folder)
			first = cmp.Or(first, err)
			return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
		})
	})
	urls, err := expand(urls, folder)
	return urls, cmp.Or(first, err)
}
