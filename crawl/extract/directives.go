package extract

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rendex/rendex/crawl/robots"
	"github.com/rendex/rendex/crawl/scope"
)

// Directives are what a page asks of crawlers.
type Directives struct {
	NoIndex, NoFollow bool
}

// robotsLabel matches the start of "googlebot: noindex", and also of a directive with a value, "max-snippet: 20".
var robotsLabel = regexp.MustCompile(`^\s*([a-z][\w.-]*)\s*:`)

// Add applies the value of one robots meta tag or X-Robots-Tag header. What follows another crawler's name is ignored.
func (d *Directives) Add(value string) {
	addressed := true
	for part := range strings.SplitSeq(strings.ToLower(strings.ReplaceAll(value, ";", ",")), ",") {
		if label := robotsLabel.FindStringSubmatch(part); label != nil {
			if strings.HasPrefix(label[1], "max-") || label[1] == "unavailable_after" {
				continue
			}
			addressed, part = label[1] == robots.Agent || label[1] == "robots", part[len(label[0]):]
		}
		// After a colon, "none" is the value of some other directive.
		part, _, _ = strings.Cut(part, ":")
		if addressed {
			d.NoIndex = d.NoIndex || hasToken(part, "noindex") || hasToken(part, "none")
			d.NoFollow = d.NoFollow || hasToken(part, "nofollow") || hasToken(part, "none")
		}
	}
}

// Refresh is an instruction to load a URL after a delay.
type Refresh struct {
	// URL is normalised. It is empty if there is no instruction, or if the page only reloads itself.
	URL   string
	Delay time.Duration
}

// refreshSyntax follows the HTML standard's "shared declarative refresh steps".
var refreshSyntax = regexp.MustCompile(`(?is)^\s*(?:(\d+)|\.)[\d.]*(?:\s*[;,]|\s)\s*(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.*))`)

// ParseRefresh reads the value of a meta refresh or a Refresh header.
func ParseRefresh(value string, base *scope.Base) Refresh {
	match := refreshSyntax.FindStringSubmatch(value)
	if match == nil {
		return Refresh{}
	}
	target := strings.TrimSpace(match[2] + match[3] + match[4])
	url, err := base.Resolve(target)
	if err != nil || target == "" {
		return Refresh{}
	}
	// Out of range gives the greatest value and no digits give 0, both as wanted.
	seconds, _ := strconv.ParseInt(match[1], 10, 32)
	return Refresh{URL: url, Delay: time.Duration(seconds) * time.Second}
}
