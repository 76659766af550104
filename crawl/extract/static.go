package extract

import (
	"strings"

	"golang.org/x/net/html"
)

// NeedsBrowser tells whether rendering could change the content of a parsed page. It is false only if the page has
// nothing that runs, can embed HTML or declares a shadow root.
func NeedsBrowser(root *html.Node) bool {
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && (isActive(n) || hasHandler(n)) {
			return true
		}
	}
	return false
}

func isActive(n *html.Node) bool {
	switch n.Data {
	case "script":
		return !isDataBlock(n)
	case "iframe", "frame":
		src, _ := attr(n, "src")
		_, inline := attr(n, "srcdoc")
		return inline || src != "" && src != "about:blank"
	case "object", "embed":
		// Only a declared type says that the content is not HTML. SVG counts as a picture here, as it does in img.
		kind := declaredType(n)
		family, _, _ := strings.Cut(kind, "/")
		return !hasToken("image audio video", family) && kind != "application/pdf"
	case "template":
		_, shadow := attr(n, "shadowrootmode")
		return shadow
	}
	return false
}

// isDataBlock tells whether a script element holds JSON. Other types are taken to run, as browsers keep adding some.
func isDataBlock(script *html.Node) bool {
	kind := declaredType(script)
	return kind == "application/json" || strings.HasSuffix(kind, "+json")
}

func declaredType(n *html.Node) string {
	value, _ := attr(n, "type")
	value, _, _ = strings.Cut(value, ";")
	return strings.ToLower(strings.TrimSpace(value))
}

func hasHandler(n *html.Node) bool {
	for _, a := range n.Attr {
		if strings.HasPrefix(a.Key, "on") {
			return true
		}
	}
	return false
}
