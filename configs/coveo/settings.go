package coveo

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/extract"
	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/visit"
)

const (
	coveoUserAgent = "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko) (compatible; Coveobot/2.0;+http://www.coveo.com/bot.html)"
	// coveoPageSize is the most that Coveo indexes of a page, whatever the source says.
	coveoPageSize = 512 << 20
	// These are the highest values that Rendex takes.
	mostRetries   = 10
	mostRedirects = 100
)

// setting is a parameter that has a key.
type setting struct {
	// names are the parameter's, in a Web and a Sitemap source. Either is read in both.
	names string
	// web and sitemap are what Coveo does if the parameter is absent. If that is empty, the key keeps its default.
	web, sitemap text
	apply        change
}

type change func(*crawl.Source, text) error

// settings applies each parameter, or Coveo's default in place of one that is absent or unusable.
func (c *conversion) settings() {
	for _, s := range slices.Concat(c.pageSettings(), c.requestSettings(), c.scopeSettings(), c.sitemapSettings()) {
		names := strings.Fields(s.names)
		apply := func(name string, value text) bool {
			return c.try(name, func(source *crawl.Source) error { return s.apply(source, text(strings.TrimSpace(string(value)))) })
		}
		if p, found := c.takePublic(names...); found && apply(p.name, p.Value) {
			continue
		}
		preset := s.web
		if c.sitemap {
			preset = s.sitemap
		}
		if preset != "" {
			apply(names[0], preset)
		}
	}
	// Rendex always does what these turn on. With AllowAutoRedirect off, Coveo follows redirects too, one by one.
	c.take("IncludeShadowDom", "IndexHtmlMetadata", "AllowAutoRedirect")
}

func (c *conversion) requestSettings() []setting {
	size := text(strconv.Itoa(coveoPageSize))
	return []setting{
		{"UserAgentString UserAgent", coveoUserAgent, coveoUserAgent, setUserAgent},
		{"MinCrawlDelayPerDomainInMilliseconds RequestsIntervalInMs", "1000", "1000", milliseconds(func(s *crawl.Source, d time.Duration) { s.Delay = &d })},
		{"MaxRequestsRetryCount NumberOfRetries", "3", "3", number(func(s *crawl.Source, n int) {
			s.Retries = min(n, mostRetries)
			if n > mostRetries {
				c.note("retries is %d in place of %d: Rendex makes no more", mostRetries, n)
			}
		})},
		{"RequestsRetryDelayInMilliseconds", "1000", "", milliseconds(func(s *crawl.Source, d time.Duration) { s.RetryDelay = d })},
		{"RequestsTimeoutInSeconds", "60", "", seconds(func(s *crawl.Source, d time.Duration) {
			s.Fetch.Timeout = d
			if d == 0 {
				s.Fetch.Timeout = time.Hour
				c.note("request_timeout is 1h in place of no limit")
			}
		})},
		{"ReadTimeout", "", "300", seconds(func(s *crawl.Source, d time.Duration) {
			s.Fetch.ReadTimeout, s.Fetch.Timeout = d, max(d, s.Fetch.Timeout)
		})},
		{"MaxAutoRedirects", "7", "", number(func(s *crawl.Source, n int) {
			s.MaxRedirects = n
			if n == 0 || n > mostRedirects {
				s.MaxRedirects = mostRedirects
				c.note("max_redirects is %d: Rendex follows no more", mostRedirects)
			}
		})},
		{"FollowAutoRedirects", "", "", unless(func(s *crawl.Source) { s.MaxRedirects = 0 })},
		{"MaxPageSizeInBytes", size, size, number(func(s *crawl.Source, n int) {
			s.Fetch.MaxBodySize = int64(n)
			if n == 0 {
				s.Fetch.MaxBodySize = coveoPageSize
			}
		})},
		// A login needs cookies, and so may the scripts of a Sitemap source, which has them off by default.
		{"SendCookies UseCookies", "true", "false", unless(func(s *crawl.Source) {
			s.Fetch.RefuseCookies = s.Login.URL == "" && s.Fetch.Headers["Cookie"] == "" && (!c.sitemap || s.Render == visit.RenderNever)
		})},
		{"UseHiddenBasicAuthentication ForceBasicAuthorizationHeader", "", "", when(func(s *crawl.Source) { s.Fetch.BasicAtOnce = true })},
	}
}

func (c *conversion) scopeSettings() []setting {
	return []setting{
		{"MaxCrawlDepth", "100", "", number(func(s *crawl.Source, n int) { s.Limits.MaxDepth = &n })},
		{"MaxPagesToCrawl", "2500000", "", number(func(s *crawl.Source, n int) { s.Limits.MaxPages = n })},
		{"MaxPagesToCrawlPerDomain", "", "", number(func(s *crawl.Source, n int) { s.Limits.MaxPagesPerHost = n })},
		{"SkipOnStartingAddressError", "", "", unless(func(s *crawl.Source) { s.SkipStartErrors = false })},
		{"ExpandBeforeFiltering", "", "", when(func(s *crawl.Source) { s.Scope.ExpandBeforeFiltering = true })},
		{"IndexSubdomains", "", "", when(func(s *crawl.Source) { s.Scope.Subdomains = true })},
		{"IndexExternalPages", "", "", when(func(s *crawl.Source) { s.Scope.ExternalPages = true })},
		{"IndexExternalPagesLinks", "", "", when(func(s *crawl.Source) { s.Scope.ExternalLinks = s.Scope.ExternalPages })},
		{"RespectUrlCasing", "", "", unless(func(s *crawl.Source) { s.Scope.IgnoreCase = true })},
		{"QueryStringParametersToIgnore", "", "", list(func(s *crawl.Source, names []string) { s.Scope.IgnoreParameters = names })},
		{"IgnoreUrlFragment", "true", "", toggle(func(s *crawl.Source, ignored bool) {
			if ignored {
				s.Scope.Fragments = scope.FragmentsNone
			} else if !c.sitemap { // a sitemap's entries keep only routes, which is the default
				s.Scope.Fragments = scope.FragmentsAll
			}
		})},
		{"FollowCanonicalLink", "false", "false", toggle(func(s *crawl.Source, followed bool) {
			s.Scope.FollowCanonical, s.Page.IgnoreCanonical = followed, !followed
		})},

		// A Sitemap source reads neither robots.txt nor robots tags.
		{"RespectRobotsDotTxt", "", "false", unless(func(s *crawl.Source) { s.Robots.Ignore = true })},
		{"RespectNoIndexTag", "", "false", unless(func(s *crawl.Source) { s.Page.IgnoreNoIndex = true })},
		{"RespectMetaNoFollow", "", "false", unless(func(s *crawl.Source) { s.Page.IgnoreNoFollow = true })},
		{"RespectAnchorRelNoFollow", "", "false", unless(func(s *crawl.Source) { s.Page.IgnoreRelNoFollow = true })},
		{"RobotsDotTextUserAgentString", "CoveoBot", "", words(func(s *crawl.Source, name string) { s.Robots.Agent = name })},
		{"MaxCrawlDelayInSeconds", "5", "", seconds(func(s *crawl.Source, d time.Duration) { s.Robots.MaxDelay = d })},
	}
}

func (c *conversion) pageSettings() []setting {
	scripts := true
	return []setting{
		{"EnableJavaScript", "false", "false", unless(func(s *crawl.Source) {
			scripts = false
			if c.loginNeedsChrome {
				c.note("pages are rendered although EnableJavaScript is off: the login needs Chrome")
			} else {
				s.Render = visit.RenderNever
			}
		})},
		{"JavaScriptLoadingDelayInMilliseconds", "", "", milliseconds(func(s *crawl.Source, d time.Duration) {
			if scripts {
				s.Browser.Wait = d
			}
		})},
		{"EnableJavaScriptRenderingOptimizations", "", "", unless(func(s *crawl.Source) { s.Browser.LoadMedia = scripts })},
		{"WebDriverCustomWindowSizeOption", "", "", setViewport},
		{"IndexJsonLdMetadata", "false", "false", unless(func(s *crawl.Source) { s.Page.Reading.IgnoreJSONLD = true })},
		{"ParsableContentTypes", "", "", list(func(s *crawl.Source, types []string) { s.Page.ParsableTypes = types })},
		{"ParsableContentTypesSuffixes", "", "", list(func(s *crawl.Source, suffixes []string) {
			s.Page.ParsableTypes = slices.Concat(s.Page.ParsableTypes, suffixes)
		})},
		{"ScrapingMatchingStrategy", "", "", setMatching},
	}
}

func (c *conversion) sitemapSettings() []setting {
	return []setting{
		{"HtmlXPathSelectorExpression", "", "", words(func(s *crawl.Source, path string) { s.Sitemap.XPath = path })},
		{"ParseSitemapInStrictMode", "", "", when(func(s *crawl.Source) { s.Sitemap.Strict = true })},
		{"ParseSitemapAlternateLinks", "", "", when(func(s *crawl.Source) { s.Sitemap.Alternates = true })},
		{"DateFormat", "", "", words(func(s *crawl.Source, format string) { s.Sitemap.DateFormat = format })},
		{"SkipOnSitemapError", "", "false", unless(func(s *crawl.Source) { s.Sitemap.SkipOnError = false })},
		{"SkipOnSitemapIndexExpansionError", "", "", when(func(s *crawl.Source) {
			if !s.Sitemap.SkipOnError {
				c.note("SkipOnSitemapIndexExpansionError is left out: skip_sitemap_errors is for indexes and sitemaps alike")
			}
		})},
	}
}

func setUserAgent(s *crawl.Source, agent text) error {
	if strings.Contains(string(agent), "${") { // the loader would take it for a mistake
		return errors.New("it looks like a reference to a variable")
	}
	s.Fetch.UserAgent = string(agent)
	return nil
}

var windowSize = regexp.MustCompile(`^\D*(\d{1,5})\D+(\d{1,5})$`)

func setViewport(s *crawl.Source, value text) error {
	sides := windowSize.FindStringSubmatch(string(value))
	if sides == nil {
		return errors.New("it is not a width and a height: set viewport")
	}
	s.Browser.Viewport.Width, _ = strconv.Atoi(sides[1])
	s.Browser.Viewport.Height, _ = strconv.Atoi(sides[2])
	return nil
}

func setMatching(s *crawl.Source, value text) error {
	switch strategy := strings.ToLower(string(value)); {
	case strings.HasPrefix(strategy, "single"):
		s.Page.ScrapingMatch = extract.MatchFirst
	case !strings.HasPrefix(strategy, "multi"):
		return errors.New("it is neither SingleMatch nor MultiMatch")
	}
	return nil
}
