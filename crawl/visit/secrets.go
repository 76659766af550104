package visit

import (
	"regexp"
	"slices"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/sitemap"
	"github.com/rendex/rendex/loginseq"
)

// shortestHiddenInText is the length from which a secret is looked for in what a site says. A shorter one may be an
// ordinary word there, and the gaps would give it away.
const shortestHiddenInText = 8

// secrets takes the source's secrets out of what a site repeats of them.
type secrets struct {
	loginseq.Redactor
	// all holds the short ones too.
	all []string
}

func newSecrets(opts Options) secrets {
	all := append(opts.Fetch.Secrets(), opts.Login.TOTPSecret)
	all = slices.DeleteFunc(all, func(secret string) bool { return secret == "" })
	long := slices.DeleteFunc(slices.Clone(all), func(secret string) bool { return len(secret) < shortestHiddenInText })
	return secrets{Redactor: loginseq.NewRedactor(long...), all: all}
}

// secretParameter matches a parameter that is named like a secret, and captures its value.
var secretParameter = regexp.MustCompile(`(?i)[?&;#][\w.-]*(?:pw|pass|secret|token|key|auth)[\w.-]*=([^&;#]*)`)

// inURL tells whether a URL holds a secret. A short one counts only under a name that says so.
func (s secrets) inURL(url string) bool {
	return s.Holds(url) || slices.ContainsFunc(secretParameter.FindAllStringSubmatch(url, -1), func(found []string) bool {
		return slices.Contains(s.all, found[1])
	})
}

// redactResult hides the secrets in a result's text, and drops the URLs that hold one.
func (s secrets) redactResult(result Result) Result {
	if len(s.all) == 0 {
		return result
	}
	if s.inURL(result.Location) {
		return Result{Outcome: Failed, Status: result.Status, Reason: "redirects to a URL that holds one of the source's secrets"}
	}
	result.Reason = s.Redact(result.Reason)
	result.Links = slices.DeleteFunc(result.Links, s.inURL)
	result.SignOutLinks = slices.DeleteFunc(result.SignOutLinks, s.inURL)
	result.Entries = slices.DeleteFunc(result.Entries, func(e sitemap.Entry) bool { return s.inURL(e.URL) })
	if d := result.Document; d != nil {
		d.Title, d.Description, d.Language, d.Text = s.Redact(d.Title), s.Redact(d.Description), s.Redact(d.Language), s.Redact(d.Text)
		for i, heading := range d.Headings {
			d.Headings[i].Text, d.Headings[i].Anchor = s.Redact(heading.Text), s.Redact(heading.Anchor)
		}
	}
	return result
}

// redactInspection hides the secrets in all of an inspection but its result.
func (s secrets) redactInspection(in *Inspection) {
	if len(s.all) == 0 {
		return
	}
	in.PlainText = s.Redact(in.PlainText)
	if in.Tree != nil {
		for n := range in.Tree.Descendants() {
			if n.Type != html.ElementNode {
				n.Data = s.Redact(n.Data)
			}
			for i := range n.Attr {
				n.Attr[i].Val = s.Redact(n.Attr[i].Val)
			}
		}
	}
	if page := in.Page; page != nil {
		page.URL, page.Ended = s.Redact(page.URL), s.Redact(page.Ended)
		for i, line := range page.Console {
			page.Console[i] = s.Redact(line)
		}
		for i, span := range page.Timeline {
			page.Timeline[i].Detail = s.Redact(span.Detail)
		}
		for i, problem := range page.Problems {
			page.Problems[i].URL, page.Problems[i].Reason = s.Redact(problem.URL), s.Redact(problem.Reason)
		}
	}
}
