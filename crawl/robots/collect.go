package robots

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// productToken finds the name in a User-agent value such as "Rendex/1.0".
var productToken = regexp.MustCompile(`^[\w*.-]*`)

// audience gathers the groups that address one name.
type audience struct {
	// seen tells whether any group does.
	seen bool
	// inGroup tells whether the current group does.
	inGroup bool
	// inDelayGroup is like inGroup, but ends with the first User-agent after a Crawl-delay. RFC 9309 does not let
	// that line end a group of rules, yet a delay written for the next crawler is not meant for this one.
	inDelayGroup bool

	rules []rule
	delay time.Duration
}

// collector is a grobotstxt.ParseHandler that keeps the lines which concern agent, so that a file is parsed once
// and not for every URL.
type collector struct {
	agent           string
	maxDelay        time.Duration
	named, wildcard audience
	sitemaps        []string
	// afterRule and afterDelay tell what has come since the last User-agent line.
	afterRule, afterDelay bool
}

func (c *collector) HandleRobotsStart() {}
func (c *collector) HandleRobotsEnd()   {}

func (c *collector) HandleUserAgent(_ int, value string) {
	name := productToken.FindString(value)
	c.enter(&c.named, strings.EqualFold(name, c.agent))
	c.enter(&c.wildcard, name == "*")
	c.afterRule, c.afterDelay = false, false
}

func (c *collector) enter(a *audience, addressed bool) {
	a.seen = addressed || a.seen
	a.inGroup = addressed || a.inGroup && !c.afterRule
	a.inDelayGroup = addressed || a.inDelayGroup && !c.afterRule && !c.afterDelay
}

func (c *collector) HandleAllow(_ int, pattern string)    { c.addRule(pattern, true) }
func (c *collector) HandleDisallow(_ int, pattern string) { c.addRule(pattern, false) }

func (c *collector) addRule(pattern string, allow bool) {
	c.afterRule = true
	for _, a := range []*audience{&c.named, &c.wildcard} {
		if a.inGroup && pattern != "" {
			a.rules = append(a.rules, newRule(pattern, allow))
		}
	}
}

func (c *collector) HandleSitemap(_ int, url string) {
	if url != "" {
		c.sitemaps = append(c.sitemaps, url)
	}
}

func (c *collector) HandleUnknownAction(_ int, action, value string) {
	if !strings.EqualFold(action, "crawl-delay") {
		return
	}
	c.afterDelay = true
	seconds, err := strconv.ParseFloat(value, 64)
	for _, a := range []*audience{&c.named, &c.wildcard} {
		if a.inDelayGroup && err == nil && seconds > 0 {
			a.delay = time.Duration(min(seconds, c.maxDelay.Seconds()) * float64(time.Second))
		}
	}
}
