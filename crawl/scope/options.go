package scope

// Fragments says which fragments make a URL a page of its own.
type Fragments string

// The ways to treat fragments.
const (
	// FragmentsRoutes keeps #/… and #!…, and drops the others.
	FragmentsRoutes Fragments = "routes"
	FragmentsAll    Fragments = "all"
	FragmentsNone   Fragments = "none"
)

// Patterns match a URL if any one of them does. Is, Begins and Wildcard patterns that begin with a slash are compared
// with the URL from its path on.
type Patterns struct {
	Is       []string `mapstructure:"is" json:"is,omitempty"`
	Contains []string `mapstructure:"contains" json:"contains,omitempty"`
	Begins   []string `mapstructure:"begins" json:"begins,omitempty"`
	Ends     []string `mapstructure:"ends" json:"ends,omitempty"`
	// Wildcard patterns match the whole URL. Only * is special.
	Wildcard []string `mapstructure:"wildcard" json:"wildcard,omitempty"`
	// Regex patterns are in .NET's syntax, and match anywhere.
	Regex []string `mapstructure:"regex" json:"regex,omitempty"`
}

// Options say which URLs a source takes, and which of them are one page.
type Options struct {
	// Include, unless it is empty, names the only URLs to index. NoIndex beats it, and Exclude beats both.
	Include []Patterns `mapstructure:"include" json:"include,omitempty"`
	Exclude []Patterns `mapstructure:"exclude" json:"exclude,omitempty"`
	NoIndex []Patterns `mapstructure:"no_index" json:"no_index,omitempty"`
	// ExpandBeforeFiltering asks the crawl to read an excluded page for its links. It does not change a Decision.
	ExpandBeforeFiltering bool `mapstructure:"expand_before_filtering" json:"expand_before_filtering,omitempty"`

	// WholeHost keeps a start URL that ends in a folder from confining the site to that folder.
	WholeHost bool `mapstructure:"whole_host" json:"whole_host,omitempty"`
	// IgnoreSiteSitemaps asks the crawl to read only the sitemaps that it is given.
	IgnoreSiteSitemaps bool `mapstructure:"ignore_site_sitemaps" json:"ignore_site_sitemaps,omitempty"`

	Subdomains bool `mapstructure:"subdomains" json:"subdomains,omitempty"`
	// ExternalPages takes the pages outside the site that it links to, and ExternalLinks their links too.
	ExternalPages bool `mapstructure:"external_pages" json:"external_pages,omitempty"`
	ExternalLinks bool `mapstructure:"external_links" json:"external_links,omitempty"`
	// ExternalRedirects takes the pages outside the site that its own, or those that are listed, redirect to.
	ExternalRedirects bool `mapstructure:"external_redirects" json:"external_redirects,omitempty"`
	// DocumentOrigins are other origins whose files are indexed when the site links to them. Their pages are not.
	DocumentOrigins []string `mapstructure:"document_origins" json:"document_origins,omitempty"`
	// FollowTraps turns [Rules.Trap] off.
	FollowTraps bool `mapstructure:"follow_traps" json:"follow_traps,omitempty"`

	// IgnoreParameters names the query parameters to drop, in any letter case. A * matches anything.
	IgnoreParameters    []string `mapstructure:"ignore_parameters" json:"ignore_parameters,omitempty"`
	IgnoreQuery         bool     `mapstructure:"ignore_query" json:"ignore_query,omitempty"`
	IgnoreCase          bool     `mapstructure:"ignore_case" json:"ignore_case,omitempty"`
	IgnoreTrailingSlash bool     `mapstructure:"ignore_trailing_slash" json:"ignore_trailing_slash,omitempty"`
	// FollowCanonical asks the crawl to index a page's canonical URL in its place, even if the two differ.
	FollowCanonical bool `mapstructure:"follow_canonical" json:"follow_canonical,omitempty"`
	// Fragments may be in any letter case. If it is empty, it is FragmentsRoutes.
	Fragments Fragments `mapstructure:"fragments" json:"fragments,omitempty"`
}

// DefaultOptions returns the settings that apply when the user gives none.
func DefaultOptions() Options {
	return Options{Fragments: FragmentsRoutes}
}

// Validate reports the first unusable setting.
func (o Options) Validate() error {
	_, err := NewRules(o)
	return err
}
