package extract

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
)

const (
	// maxImages counts the thumbnail and its alternatives.
	maxImages = 10
	// An image that declares a smaller width or height, in pixels, is an icon, a badge or a rule.
	minImageWidth, minImageHeight = 100, 60
)

// image writes a picture in the content, unless it is an ornament.
func (w *walker) image(n *html.Node, at place) {
	source := imageSource(n)
	if source == "" || at.inPre || isOrnament(n, source) {
		return
	}
	// A picture that links elsewhere from above the page's title is a logo or an advert.
	if at.inLink && !at.inByline && w.hasTitle && len(w.headings) == 0 {
		return
	}
	url, err := at.base.WithAnchors(false).Resolve(source)
	if err != nil {
		return
	}
	url = withoutOwnTokens(url, w.url)
	alt, _ := attr(n, "alt")
	w.markup.image(url, plain.Clip(plain.OneLine(alt), maxPhrase))
	w.images = addImage(w.images, url)
}

func addImage(images []string, url string) []string {
	if len(images) == maxImages || slices.Contains(images, url) {
		return images
	}
	return append(images, url)
}

// imageSource returns the address of an image, which a page that loads it late keeps beside a placeholder.
func imageSource(n *html.Node) string {
	for _, key := range [...]string{"data-src", "data-lazy-src", "data-original", "src", "data-srcset", "srcset"} {
		value, _ := attr(n, key)
		if value = strings.TrimSpace(value); strings.HasSuffix(key, "srcset") {
			value, _, _ = strings.Cut(plain.OneLine(value), " ")
			value = strings.TrimSuffix(value, ",")
		}
		if value != "" && !strings.HasPrefix(value, "data:") {
			return value
		}
	}
	return ""
}

// isOrnament tells whether an image is an icon or a logo, by its size, its names and the link around it.
func isOrnament(n *html.Node, source string) bool {
	width, height := declaredSize(n, "width"), declaredSize(n, "height")
	if 0 < width && width < minImageWidth || 0 < height && height < minImageHeight || isOrnamentFile(source) {
		return true
	}
	alt, _ := attr(n, "alt")
	// Without a size, an icon is told by a symbol for its text, or by an icon's format and no description.
	iconic := alt != "" && !strings.ContainsFunc(alt, unicode.IsLetter) || hasToken(".svg .gif", path.Ext(source)) && !strings.Contains(alt, " ")
	if iconic && width == 0 && height == 0 ||
		len(alt) <= maxCaption && (hasToken(alt, "logo") || hasToken(alt, "icon") || hasToken(alt, "avatar")) {
		return true
	}
	if href, linked := attr(cmp.Or(n.Parent, n), "href"); linked && (href == "/" || strings.HasPrefix(href, "#")) && width == 0 {
		return true
	}
	for up := 0; up < 3 && n != nil && n.Data != "body"; up, n = up+1, n.Parent {
		class, _ := attr(n, "class")
		// The id of a section is made from its heading.
		if id, _ := attr(n, "id"); namesOrnament(class) || n.Data != "section" && namesOrnament(id) {
			return true
		}
	}
	return false
}

// declaredSize returns the width or height in pixels that an element's style or attribute gives it, or 0.
func declaredSize(n *html.Node, key string) int {
	style, _ := attr(n, "style")
	for declaration := range strings.SplitSeq(style, ";") {
		if name, value, _ := strings.Cut(declaration, ":"); strings.TrimSpace(name) == key {
			if size, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(value), "px")); err == nil {
				return size
			}
		}
	}
	return numberAttr(n, key)
}

// isOrnamentFile goes by the name of the file and of its folder.
func isOrnamentFile(url string) bool {
	url, _, _ = strings.Cut(url, "?")
	folder, file := path.Split(url)
	return namesOrnament(file) || namesOrnament(path.Base(folder))
}

func namesOrnament(names string) bool {
	for word := range nameWords(names) {
		switch strings.TrimSuffix(word, "s") {
		case "logo", "logotype", "wordmark", "icon", "ico", "favicon", "avatar", "badge", "emoji", "smiley", "sprite", "spinner", "spacer":
			return true
		}
	}
	return false
}
