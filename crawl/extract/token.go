package extract

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rendex/rendex/crawl/scope"
)

// isToken tells whether a meta tag, a JSON-LD key or a URL's parameter holds what belongs to the crawler's session. That
// could let a reader of the index act as the crawler, and mostly differs on every visit.
func isToken(name, value string) bool {
	// A shorter value under a vague name is the number of a talk or a story.
	const shortestSessionID = 20
	name = strings.Map(func(r rune) rune {
		if r == '-' || r == '_' {
			return -1
		}
		return r
	}, strings.ToLower(name))
	endsIn := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
	}
	return strings.Contains(name, "csrf") || strings.Contains(name, "xsrf") ||
		endsIn("token", "nonce", "sectok", "secret", "password", "jwt", "apikey", "formkey", "sesskey", "sessionkey", "sessid", "jsessionid") ||
		len(value) >= shortestSessionID && (name == "sid" || endsIn("session", "sessionid")) && !strings.Contains(value, " ")
}

// pathParameter matches one such as ;jsessionid=1, and captures its name and value.
var pathParameter = regexp.MustCompile(`;([\w-]+)=([^;/]*)`)

// withoutTokens returns a URL without the parameters that [isToken] tells.
func withoutTokens(url string) string {
	if !strings.Contains(url, "=") {
		return url
	}
	document, fragment, hasFragment := strings.Cut(url, "#")
	if hasFragment {
		route, query, hasQuery := strings.Cut(fragment, "?")
		if !hasQuery {
			return withoutTokens(document) + keptParameters("#", route)
		}
		return withoutTokens(document) + "#" + route + keptParameters("?", query)
	}
	path, query, _ := strings.Cut(url, "?")
	return pathParameter.ReplaceAllStringFunc(path, func(parameter string) string { return keptParameters(";", parameter[1:]) }) +
		keptParameters("?", query)
}

// keptParameters returns those of a query that are no tokens after a mark, or "" if there are none.
func keptParameters(mark, query string) string {
	query = strings.Join(slices.DeleteFunc(strings.Split(query, "&"), func(parameter string) bool {
		name, value, _ := strings.Cut(parameter, "=")
		return value != "" && isToken(name, value)
	}), "&")
	if query == "" {
		return ""
	}
	return mark + query
}

// withoutOwnTokens is [withoutTokens] for what must still load, such as an image. A URL on another origin than the page's
// keeps its parameters, since a store of files signs each address and knows nothing of the session.
func withoutOwnTokens(url, pageURL string) string {
	if scope.Origin(url) != scope.Origin(pageURL) {
		return url
	}
	return withoutTokens(url)
}
