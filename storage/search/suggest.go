package search

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rendex/rendex/storage/analyze"
	"github.com/rendex/rendex/storage/index"
)

// wordsTried is how many of the commonest words with a beginning are tried as its completion.
const wordsTried = 24

// Suggest completes what is being typed: to the titles, headings and defined terms that begin with it, and to the words
// that begin with its last and share a document with its others. Failing those, it corrects its spelling.
func (s *Searcher) Suggest(ctx context.Context, request Suggest) (Suggestions, error) {
	if err := request.Validate(); err != nil {
		return Suggestions{}, err
	}
	suggestions := []string{}
	text := strings.TrimLeftFunc(analyze.Clip(request.Text, maxQueryBytes), unicode.IsSpace)
	limit := cmp.Or(request.Limit, DefaultSuggestions)
	err := s.withCorpus(ctx, request.Access, request.Source, func(c *corpus) error {
		labels, err := c.completeLabel(ctx, text, limit)
		if err != nil {
			return err
		}
		words, err := c.completeWord(ctx, text)
		if err == nil && len(labels)+len(words) == 0 {
			words, err = c.respell(ctx, text)
		}
		half, seen := min(len(labels), (limit+1)/2), map[string]bool{}
		for _, suggestion := range slices.Concat(labels[:half], words, labels[half:]) {
			if wording := analyze.Wording(suggestion); !seen[wording] && len(suggestions) < limit {
				suggestions, seen[wording] = append(suggestions, suggestion), true
			}
		}
		return err
	})
	return Suggestions{suggestions}, err
}

// completion is a suggestion with its merit.
type completion struct {
	text  string
	merit float32
}

func byMerit(a, b completion) int {
	return cmp.Or(cmp.Compare(b.merit, a.merit), cmp.Compare(len(a.text), len(b.text)), strings.Compare(a.text, b.text))
}

func texts(completions []completion) []string {
	texts := make([]string, len(completions))
	for i, c := range completions {
		texts[i] = c.text
	}
	return texts
}

// completeLabel returns the labels that begin with a text, those that rank documents highest first.
func (c *corpus) completeLabel(ctx context.Context, text string, limit int) ([]string, error) {
	wording := analyze.Wording(text)
	if wording == "" {
		return nil, nil
	}
	if last, _ := utf8.DecodeLastRuneInString(text); last == '_' || unicode.IsSpace(last) {
		wording += " "
	}
	lists, err := c.lists(ctx, index.Labels.Beginning(wording), index.WithPostings)
	type label struct {
		text   string
		shares [index.Places]float32
	}
	labels := map[string]label{}
	for s, list := range c.each(lists) {
		wording, text := list.Split()
		l := labels[wording]
		for _, posting := range s.postings(list) {
			l.text = min(cmp.Or(l.text, text), text)
			for place, share := range posting.Shares {
				l.shares[place] += float32(share / index.FullShare)
			}
		}
		if l.text != "" {
			labels[wording] = l
		}
	}
	podium := newPodium(limit, byMerit)
	for _, l := range labels {
		podium.offer(completion{l.text, scoreShares(l.shares)})
	}
	return texts(podium.best()), err
}

// completeWord returns a text with its last word completed in several ways, the likeliest first.
func (c *corpus) completeWord(ctx context.Context, text string) ([]string, error) {
	items := readItems(text)
	if len(items) == 0 || items[len(items)-1].excluded {
		return nil, nil
	}
	// The last word is the longest token that ends the text, with any signs that an identifier may go on after.
	start, end, unspaced := -1, len(strings.TrimRight(text, ".:")), false
	for token := range analyze.Tokens(text) {
		if start < 0 && token.End == end && token.Kind != analyze.Pair && token.Kind != analyze.Joined {
			start, unspaced = token.Start, token.Kind == analyze.Tail
		}
	}
	if start < 0 {
		return nil, nil
	}
	typed := analyze.Fold(text[start:])
	// One letter would mostly be completed to words that any text has.
	if letters := utf8.RuneCountInString(typed); letters == 0 || letters == 1 && (!unspaced || start > 0) {
		return nil, nil
	}
	p, err := c.plan(ctx, text[:start], nil)
	if err != nil {
		return nil, err
	}
	others, err := c.narrow(ctx, p, c.match(p, everyWord).Set)
	if err != nil {
		return nil, err
	}
	words, err := c.vocabulary(ctx, firstLetters(typed, 2), func(form string) bool { return strings.HasPrefix(form, typed) })
	if err != nil {
		return nil, err
	}
	// An accent that has been typed is meant.
	spelled := analyze.Spelling(text[start:])
	if spelled == typed {
		spelled = ""
	}
	var completions []completion
	var stems []string
	// After other words, a word counts by how much more often it is with them than chance would have it.
	var chance float32
	if len(p.wanted) > 0 {
		chance = float32(others.Len()) / float32(c.live+1)
	}
	for _, word := range words {
		if len(stems) == wordsTried {
			break
		}
		if slices.Contains(stems, word.Stem) {
			continue
		}
		u, err := c.usageOf(ctx, word.Term, spelled, others)
		if err != nil {
			return nil, err
		}
		stems = append(stems, word.Stem)
		if u.inSet > 0 {
			completions = append(completions, completion{text[:start] + u.spelling, float32(u.inSet) - chance*float32(u.anywhere)})
		}
	}
	slices.SortFunc(completions, byMerit)
	return texts(completions), nil
}

func (c *corpus) respell(ctx context.Context, text string) ([]string, error) {
	p, err := c.plan(ctx, text, nil)
	if err != nil {
		return nil, err
	}
	corrected, err := c.correct(ctx, p)
	if corrected == "" {
		return nil, err
	}
	return []string{corrected}, err
}
