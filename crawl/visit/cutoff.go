package visit

import (
	"bytes"
	"fmt"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// endSize is how near to its end a whole page usually closes its html element.
const endSize = 1024

// markCutOff marks the result of a page that breaks off. A noindex tag, or the page that a redirect has led to, stands
// without the rest.
func markCutOff(result *Result, size int) {
	if result.Outcome == Read || result.Outcome == Skipped && result.Reason != reasonNoIndex {
		result.CutOff, result.Validators = true, Validators{}
		note := fmt.Sprintf("the page seems to break off after %d bytes: unless it only lacks </html>, "+
			"check the server's log, and that its Content-Length is not too small", size)
		result.Reason = strings.TrimPrefix(result.Reason+"; "+note, "; ")
	}
}

// isCutOff tells whether a document stops before its end. Only the markup can show that: net/http, browsers and proxies
// all stop reading at a Content-Length that is too small, and a script that dies leaves an answer that is well framed.
//
// The end tags of html and body are optional, so their lack counts only if the page stops inside a tag or inside an
// element that must be closed. One that writes the optional end tag of its head must also stop after an end tag.
func isCutOff(markup []byte) bool {
	if bytes.Contains(markup[max(len(markup)-endSize, 0):], []byte("</html>")) {
		return false
	}
	var isDocument, closesHead, afterEndTag bool
	unclosed := 0
	for tokens := html.NewTokenizer(bytes.NewReader(markup)); ; {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			inTag := len(tokens.Raw()) > 0
			return isDocument && (inTag || unclosed > 0 || closesHead && !afterEndTag)
		}
		if kind != html.CommentToken && len(bytes.TrimSpace(tokens.Raw())) > 0 {
			afterEndTag = kind == html.EndTagToken
		}
		name, _ := tokens.TagName()
		switch tag := atom.Lookup(name); {
		case kind == html.StartTagToken && tag == atom.Html:
			isDocument = true
		case kind == html.StartTagToken && mustBeClosed(tag):
			unclosed++
		case kind != html.EndTagToken:
		case tag == atom.Html, tag == atom.Body:
			return false
		case tag == atom.Head:
			closesHead = true
		case mustBeClosed(tag):
			unclosed--
		}
	}
}

// mustBeClosed tells the elements that hold most of a page, and whose end tag no minifier may drop.
func mustBeClosed(tag atom.Atom) bool {
	switch tag {
	case atom.Title, atom.Script, atom.Style, atom.Div, atom.Main, atom.Article, atom.Section, atom.Nav, atom.Header,
		atom.Footer, atom.Table, atom.Ul, atom.Ol, atom.Pre:
		return true
	}
	return false
}
