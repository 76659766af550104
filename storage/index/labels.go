package index

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/rendex/rendex/storage/analyze"
)

const (
	// maxLabelBytes is the length past which a label is not worth suggesting.
	maxLabelBytes = 80
	// maxLinkBytes is how much of a link's text counts.
	maxLinkBytes = 200
)

// addLabels gives each word of a title, heading or defined term its share of it.
func (b *Builder) addLabels(place Place, labels ...string) {
	for _, label := range labels {
		label = withoutNumber(analyze.Clip(label, maxLeadBytes))
		// What stands in brackets, such as the arguments of a function, says less than what stands before them.
		name := label
		if i := strings.IndexByte(label, '('); i > 0 {
			name = strings.TrimSpace(label[:i])
		}
		inName, inLabel := b.read(label, len(name))
		for _, token := range b.tokens {
			if token.Start < len(name) {
				b.share(b.word(label, token), place, FullShare/max(inName, 1))
			} else if place != Definition {
				b.share(b.word(label, token), place, FullShare/max(inLabel, 1))
			}
		}
		if len(name) <= maxLabelBytes && inName > 0 {
			b.share(b.list(Labels.key(analyze.Wording(name), name)), place, FullShare)
		}
	}
}

// withoutNumber removes the number of a section, such as "8.1." or "F.3.", from the beginning of its heading.
func withoutNumber(label string) string {
	i := strings.IndexFunc(label, unicode.IsSpace)
	if i < 2 || label[i-1] != '.' || label[i-2]-'0' > 9 || strings.ContainsFunc(label[:i], unicode.IsLower) {
		return label
	}
	return strings.TrimSpace(label[i:])
}

// read fills b.tokens from a short text. It returns the number of words and identifiers before an offset, and in all.
func (b *Builder) read(text string, offset int) (before, all int) {
	b.tokens = b.tokens[:0]
	end := 0
	for token := range analyze.Tokens(text) {
		b.tokens = append(b.tokens, token)
		if token.End > end && token.Kind != analyze.Joined && token.Kind != analyze.Symbol {
			end = token.End
			all++
			if token.Start < offset {
				before++
			}
		}
	}
	return before, all
}

// addCitations indexes the words of a document's links. A page that links twice in the same words counts once.
func (b *Builder) addCitations(citations []Citation, own Address) {
	type occurrence struct {
		list *growingList
		link Link
	}
	var occurrences []occurrence
	for _, citation := range citations {
		target := addressOf(citation.URL)
		if target == own {
			continue
		}
		text := withoutNumber(analyze.Clip(citation.Text, maxLinkBytes))
		_, words := b.read(text, 0)
		for _, token := range b.tokens {
			if token.Kind != analyze.Piece && token.Kind != analyze.Hump {
				occurrences = append(occurrences, occurrence{b.linkWord(text[token.Start:token.End]), newLink(target, words)})
			}
		}
	}
	slices.SortFunc(occurrences, func(a, b occurrence) int { return cmp.Compare(a.link, b.link) })
	for _, o := range occurrences {
		if !o.list.isOpen || Link(o.list.position).Target() != o.link.Target() {
			b.occur(o.list, int(o.link))
		}
	}
}

func (b *Builder) linkWord(spelling string) *growingList {
	l := b.known.links[spelling]
	if l == nil {
		l = b.list(Links.key(b.analyzer.Term(spelling, b.language).Stem, ""))
		b.known.links[spelling] = l
	}
	return l
}
