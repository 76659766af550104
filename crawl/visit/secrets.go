package visit

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/extract"
	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/sitemap"
	"github.com/rendex/rendex/loginseq"
)

// shortestHiddenInText is the length from which a secret is looked for in what a site says. A shorter one may be an
// ordinary word there, and the gaps would give it away.
const shortestHiddenInText = 8

// unlikeAWord matches a shorter password that is no ordinary word or number, as it has letters and something else.
var unlikeAWord = regexp.MustCompile(`\pL\PL|\PL\pL`)

// shortestPassword is the length from which such a password is looked for.
const shortestPassword = 5

// secrets takes the source's secrets out of what a site repeats of them.
type secrets struct {
	loginseq.Redactor
	// all holds the short ones too.
	all []string
	// references maps each secret parameter of a start URL to the reference that stands for it.
	references map[string]string
}

func newSecrets(opts Options) secrets {
	all := append(opts.Fetch.Secrets(), opts.Login.TOTPSecret)
	all = slices.DeleteFunc(all, func(secret string) bool { return secret == "" })
	long := slices.DeleteFunc(slices.Clone(all), func(secret string) bool { return len(secret) < shortestHiddenInText })
	for _, password := range []string{opts.Fetch.Password, opts.Fetch.HTTPPassword, opts.Fetch.BearerToken} {
		if len(password) >= shortestPassword && unlikeAWord.MatchString(password) {
			long = append(long, password)
		}
	}
	references := map[string]string{}
	for reference, sent := range opts.Fetch.SecretParameters {
		references[sent] = reference
	}
	return secrets{Redactor: loginseq.NewRedactor(long...), all: all, references: references}
}

// refer respells the URLs that pass on a start URL's secret parameter, so that they can be followed.
func (s secrets) refer(result *Result) {
	if len(s.references) == 0 {
		return
	}
	result.Location = scope.SwapParameters(result.Location, s.references)
	for i, link := range result.Links {
		result.Links[i] = scope.SwapParameters(link, s.references)
	}
	for i, entry := range result.Entries {
		result.Entries[i].URL = scope.SwapParameters(entry.URL, s.references)
	}
}

// secretParameter matches a parameter that is named like a secret, and captures its value.
var secretParameter = regexp.MustCompile(`(?i)[?&;#][\w.-]*(?:pw|pass|secret|token|key|auth)[\w.-]*=([^&;#\s"<>]*)`)

// inURL tells whether a URL holds a secret. A short one counts only under a name that says so.
func (s secrets) inURL(url string) bool {
	return s.Holds(url) || slices.ContainsFunc(secretParameter.FindAllStringSubmatch(url, -1), func(found []string) bool {
		return slices.Contains(s.all, found[1])
	})
}

// inName tells whether the name of some metadata holds a secret. That of a meta tag has been put in lower case.
func (s secrets) inName(name string) bool {
	return slices.ContainsFunc(s.all, func(secret string) bool {
		return len(secret) >= shortestHiddenInText && strings.Contains(name, strings.ToLower(secret))
	})
}

// hide is Redact for a text that may have URLs in it, where short secrets count too.
func (s secrets) hide(text string) string {
	return secretParameter.ReplaceAllStringFunc(s.Redact(text), func(parameter string) string {
		if name, value, _ := strings.Cut(parameter, "="); slices.Contains(s.all, value) {
			return name + "=" + strings.Repeat("*", shortestHiddenInText)
		}
		return parameter
	})
}

// redactResult hides the secrets in a result's text, and drops the URLs that hold one.
func (s secrets) redactResult(result Result) Result {
	if len(s.all) == 0 {
		return result
	}
	if s.refer(&result); s.inURL(result.Location) {
		return Result{Outcome: Failed, Status: result.Status, Reason: "redirects to a URL that holds one of the source's secrets"}
	}
	result.Reason = s.Redact(result.Reason)
	result.Links = slices.DeleteFunc(result.Links, s.inURL)
	result.Avoided = slices.DeleteFunc(result.Avoided, func(link Avoided) bool { return s.inURL(link.URL) })
	result.Entries = slices.DeleteFunc(result.Entries, func(e sitemap.Entry) bool { return s.inURL(e.URL) })
	if result.Document != nil {
		s.redactDocument(result.Document)
	}
	return result
}

// markupTag matches a tag of a document's HTML, in whose attributes > is escaped.
var markupTag = regexp.MustCompile(`<[^>]*>`)

// redactDocument passes over the values of Metadata and Fields, and the URLs of Items: the reader made those of hidden values already.
func (s secrets) redactDocument(d *extract.Document) {
	for _, text := range []*string{&d.Title, &d.Description, &d.Author, &d.Language, &d.FileType, &d.Group, &d.Text, &d.Omitted} {
		*text = s.Redact(*text)
	}
	for i, heading := range d.Headings {
		d.Headings[i].Text, d.Headings[i].Anchor = s.Redact(heading.Text), s.Redact(heading.Anchor)
	}
	for i, term := range d.Definitions {
		d.Definitions[i].Text, d.Definitions[i].Anchor = s.Redact(term.Text), s.Redact(term.Anchor)
	}
	d.Citations = slices.DeleteFunc(d.Citations, func(c extract.Citation) bool { return s.inURL(c.URL) })
	for i, citation := range d.Citations {
		d.Citations[i].Text = s.Redact(citation.Text)
	}
	isSpoilt := func(url string) bool {
		return s.inURL(url) || strings.Contains(url, strings.Repeat("*", shortestHiddenInText))
	}
	for _, url := range []*string{&d.ClickURL, &d.Thumbnail} {
		if isSpoilt(*url) {
			*url = ""
		}
	}
	d.Images = slices.DeleteFunc(slices.Clone(d.Images), isSpoilt)
	maps.DeleteFunc(d.Metadata, func(name string, _ []string) bool { return s.inName(name) })

	// Tags may stand within a secret. The text then has to do without its markup.
	if d.HTML = s.hide(d.HTML); s.Holds(html.UnescapeString(markupTag.ReplaceAllString(d.HTML, ""))) {
		d.HTML = "<pre>" + html.EscapeString(d.Text) + "</pre>"
	}
	for i := range d.Items {
		s.redactDocument(&d.Items[i].Document)
	}
}

// redactInspection hides the secrets in all of an inspection but its result.
func (s secrets) redactInspection(in *Inspection) {
	if len(s.all) == 0 {
		return
	}
	in.PlainText = s.Redact(in.PlainText)
	if e := in.Explanation; e != nil {
		named := func(found extract.Sourced) bool { return s.inName(found.Name) }
		e.Metadata = slices.DeleteFunc(e.Metadata, named)
		for i, item := range e.Items {
			e.Items[i] = slices.DeleteFunc(item, named)
		}
	}
	if in.Tree != nil {
		for n := range in.Tree.Descendants() {
			if n.Type != html.ElementNode {
				n.Data = s.Redact(n.Data)
			}
			for i := range n.Attr {
				n.Attr[i].Val = s.hide(n.Attr[i].Val)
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
