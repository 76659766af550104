package visit

import (
	"time"

	"github.com/rendex/rendex/crawl/extract"
	"github.com/rendex/rendex/crawl/sitemap"
)

// Kind says what a URL is expected to hold.
type Kind string

// The kinds of job.
const (
	// KindStart is a URL that the user gave. Its content decides whether it is a sitemap or a page.
	KindStart Kind = "start"
	// KindGivenSitemap is a URL that the user gave as a sitemap. It is read as one even if it is an HTML page.
	KindGivenSitemap Kind = "given_sitemap"
	KindSitemap      Kind = "sitemap"
	KindPage         Kind = "page"
	KindRobots       Kind = "robots"
)

// Job is one URL to visit. It is plain data, so that it can cross a process boundary.
type Job struct {
	URL  string `json:"url"`
	Kind Kind   `json:"kind"`
	// Site is the scope that applies to the page's frames: those inside it are read as part of the page.
	// Frames from the page's own origin are always read.
	Site []string `json:"site,omitempty"`
	// FilesOnly is set for a URL that is wanted only if it is not a page.
	FilesOnly bool `json:"files_only,omitempty"`
	// Chosen is set for a URL that the user added by hand. It is requested even if it looks like a link to avoid.
	Chosen bool `json:"chosen,omitempty"`
	// Metadata is what a sitemap says of the page.
	Metadata map[string][]string `json:"metadata,omitempty"`
	// MayDefer allows the outcome Deferred. It is for a job's first visit.
	MayDefer bool `json:"may_defer,omitempty"`
	// Validators are those of the stored copy. With them, the outcome may be Unchanged.
	Validators Validators `json:"validators,omitzero"`
}

// Validators let a server say that a page has not changed.
type Validators struct {
	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"last_modified,omitempty"`
	// Checksum shows that a file has not changed where the server does not say so. It saves converting the file again.
	Checksum string `json:"checksum,omitempty"`
}

// Outcome is how a visit ended.
type Outcome string

// The outcomes of a visit.
const (
	// Read means that the content is in Document, Entries or Robots.
	Read Outcome = "read"
	// Unchanged means that the stored copy, and its links, still hold.
	Unchanged Outcome = "unchanged"
	// Redirected means that the URL leads to Location.
	Redirected Outcome = "redirected"
	// Skipped means that the URL answered, and is not to be indexed: a noindex page or an unsupported type.
	Skipped Outcome = "skipped"
	// Gone means that the server says there is no such page.
	Gone Outcome = "gone"
	// Deferred asks for the job again after RetryAfter, when it will probably need no request.
	Deferred Outcome = "deferred"
	// Failed means that nothing was learned about the page, so an indexed copy stays.
	Failed Outcome = "failed"
)

// Result is what a visit found. Like Job, it is plain data.
type Result struct {
	Outcome Outcome `json:"outcome"`
	// Reason explains the outcome to the user in one line. For a page that was read it is empty, or names a limit
	// that the page reached.
	Reason string `json:"reason,omitempty"`
	// Status is the HTTP status, or 0 if there was no answer.
	Status int `json:"status,omitempty"`

	// Transient marks a failure that another attempt may overcome.
	Transient bool `json:"transient,omitempty"`
	// Challenged marks a failure in which a CDN or firewall asked for proof of a human, whatever its status.
	Challenged bool `json:"challenged,omitempty"`
	// NoPage marks a skip for an answer that is empty or of an unsupported type, as a fault of the server can be.
	NoPage bool `json:"no_page,omitempty"`
	// RetryAfter is the pause that the server asked for.
	RetryAfter time.Duration `json:"retry_after,omitempty"`

	// Location is the normalised target of a redirect, whether by HTTP, meta refresh or script.
	Location string `json:"location,omitempty"`

	// Document is the page's content. Beside Location it is the content of that target, which Chrome reached by
	// itself and which therefore needs no visit of its own.
	Document *extract.Document `json:"document,omitempty"`
	// Partial marks a Document that may lack content, and so must not replace a complete copy, or Entries that may
	// lack pages, and so prove nothing gone.
	Partial bool `json:"partial,omitempty"`
	// CutOff marks a page whose markup seems to stop before its end. A server's fault can cause that, and so can a
	// careless template.
	CutOff bool `json:"cut_off,omitempty"`
	// Unanswered marks a Document whose page asked its site for data or a script that never came. That may be a long
	// poll, or something that it can do without.
	Unanswered bool `json:"unanswered,omitempty"`
	// GotHTML marks a page whose site gave it HTML for a script or data. That may be a fragment that it wanted, or
	// a maintenance page.
	GotHTML bool `json:"got_html,omitempty"`
	// Canonical is the normalised URL that the page names as its own, if that is another.
	Canonical string `json:"canonical,omitempty"`
	// Validators are for the next visit. A rendered page has none: an unchanged shell proves nothing about it.
	Validators Validators `json:"validators,omitzero"`
	// Links are the normalised URLs that may be followed from the page, each once. A skipped page can have some.
	Links []string `json:"links,omitempty"`
	// Avoided are the page's links that would end the login, or change the site. They are not among Links.
	Avoided []Avoided `json:"avoided,omitempty"`
	// Rendered tells whether Chrome was needed.
	Rendered bool `json:"rendered,omitempty"`
	// PrivateNetwork tells that this visit, or an earlier one, has reached a private network.
	PrivateNetwork bool `json:"private_network,omitempty"`

	// Sitemap tells that the URL held a sitemap, and Entries are its normalised entries.
	Sitemap bool            `json:"sitemap,omitempty"`
	Entries []sitemap.Entry `json:"entries,omitempty"`

	// Robots is the text of a robots.txt file.
	Robots string `json:"robots,omitempty"`
}
