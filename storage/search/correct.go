package search

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rendex/rendex/storage/analyze"
)

const (
	// maxCorrections bounds the words of a query for which a correction is sought.
	maxCorrections = 4
	// shortWord is the length up to which most words are one slip from another.
	shortWord = 5
	// maxDivided is the length, in characters, of the longest run that is divided into words.
	maxDivided = 24
)

// correct returns a query with a replacement for each word that no document has, or nothing if there is none to change.
func (c *corpus) correct(ctx context.Context, p *plan) (string, error) {
	var corrected strings.Builder
	end, sought := 0, 0
	for i, cl := range p.wanted {
		if !cl.plain || len(cl.hits) > 0 || sought == maxCorrections || cl.typed.Start < end {
			continue
		}
		sought++
		word, typed, err := c.joined(ctx, p, i, end)
		if err == nil && word == "" {
			typed = cl.typed
			word, err = c.replacementIn(ctx, p, typed.of(p.text))
		}
		if err != nil {
			return "", err
		}
		if word != "" {
			corrected.WriteString(p.text[end:typed.Start] + word)
			end = typed.End
		}
	}
	if end == 0 {
		return "", nil
	}
	return corrected.String() + p.text[end:], nil
}

// joined returns the word, if a document has it, that a wanted clause makes with its neighbour, as in "web site", and
// where the two stand. They begin no earlier than an offset.
func (c *corpus) joined(ctx context.Context, p *plan, i, from int) (word string, typed Range, err error) {
	for i, last := max(i-1, 0), min(i, len(p.wanted)-2); i <= last; i++ {
		left, right := p.wanted[i], p.wanted[i+1]
		word, typed = left.typed.of(p.text)+right.typed.of(p.text), Range{left.typed.Start, right.typed.End}
		if !left.plain || !right.plain || typed.Start < from || !isOneWord(word) || p.text[left.typed.End:right.typed.Start] != " " {
			continue
		}
		if found, err := c.hasPhrase(ctx, word); found || err != nil {
			return word, typed, err
		}
	}
	return "", Range{}, nil
}

func isOneWord(text string) bool {
	for start, end := range analyze.Words(text) {
		return end-start == len(text)
	}
	return false
}

// parted returns a word as two that a document has together, as in "log in", or nothing.
func (c *corpus) parted(ctx context.Context, word string) (string, error) {
	letters := []rune(word)
	for i := 2; i+2 <= len(letters) && len(letters) <= maxDivided; i++ {
		left, right := string(letters[:i]), string(letters[i:])
		// The longer part is the likelier to be nowhere, and the quicker to look up.
		longer := left
		if len(right) > len(left) {
			longer = right
		}
		found, err := c.hasPhrase(ctx, longer)
		if found {
			found, err = c.hasPhrase(ctx, left+" "+right)
		}
		if found || err != nil {
			return left + " " + right, err
		}
	}
	return "", nil
}

// replacementIn is [corpus.replacement] for a term of a query. A short word is often a right one that the site does not
// use, so it is replaced only by what some document has together with the rarest of the words that were found.
func (c *corpus) replacementIn(ctx context.Context, p *plan, typed string) (string, error) {
	if len(p.wanted) >= longQuery && framesQuestion(typed) {
		return "", nil
	}
	word, err := c.replacement(ctx, typed)
	found := slices.DeleteFunc(slices.Clone(p.wanted), func(cl *clause) bool { return len(cl.hits) == 0 })
	if err != nil || word == "" || len(found) == 0 || utf8.RuneCountInString(typed) > shortWord {
		return word, err
	}
	replaced, err := c.plan(ctx, word, nil)
	if err != nil {
		return "", err
	}
	rarest := slices.MaxFunc(found, func(a, b *clause) int { return cmp.Compare(a.rarity, b.rarity) })
	if c.match(replaced, everyWord).And(c.setOf(rarest.hits)).Len() == 0 {
		return "", nil
	}
	return word, nil
}

// hyphenated matches words, without digits, that hyphens join.
var hyphenated = regexp.MustCompile(`^\pL[\pL\pM]*(-\pL[\pL\pM]*){1,3}$`)

// replacement returns what to search for in place of a term that no document has, or nothing.
func (c *corpus) replacement(ctx context.Context, typed string) (string, error) {
	if hyphenated.MatchString(typed) {
		return c.loosened(ctx, strings.Split(typed, "-"))
	}
	for token := range analyze.Tokens(typed) {
		if token.Kind == analyze.Pair {
			return c.divide(ctx, typed)
		}
	}
	word := analyze.Fold(typed)
	if utf8.RuneCountInString(word) < oneSlip || len(typedPatterns(typed)[0].steps) > 1 {
		return "", nil
	}
	if !strings.ContainsFunc(word, unicode.IsLetter) {
		return c.grouped(ctx, word)
	}
	// A word with a digit is a code, whose neighbours mean something else.
	isCode := strings.ContainsFunc(word, unicode.IsDigit)
	if !isCode {
		if parts, err := c.parted(ctx, typed); parts != "" || err != nil {
			return parts, err
		}
	}
	switch begins, err := c.hasFirst(ctx, patternsOf(typed, true)); {
	case begins:
		return typed + "*", err
	case isCode || err != nil:
		return "", err
	}
	return c.nearestWord(ctx, word)
}

// loosened returns words that no document has together as separate terms, each replaced if no document has it.
func (c *corpus) loosened(ctx context.Context, words []string) (string, error) {
	for i, word := range words {
		found, err := c.hasPhrase(ctx, word)
		if !found && err == nil {
			word, err = c.replacement(ctx, word)
		}
		if err != nil {
			return "", err
		}
		words[i] = cmp.Or(word, words[i])
	}
	return strings.Join(words, " "), nil
}

// grouped returns a number with spaces between its thousands, if a document has it so.
func (c *corpus) grouped(ctx context.Context, number string) (string, error) {
	if len(number) > maxDivided || strings.Trim(number, "0123456789") != "" {
		return "", nil
	}
	for i := len(number) - 3; i > 0; i -= 3 {
		number = number[:i] + " " + number[i:]
	}
	if found, err := c.hasPhrase(ctx, number); !found {
		return "", err
	}
	return number, nil
}

// divide puts spaces into a run of a script that has none, between the longest parts that documents have. It returns
// nothing if that would leave a character that none has, or mostly single ones.
func (c *corpus) divide(ctx context.Context, run string) (string, error) {
	var parts []string
	start, characters := 0, 0
	for next, end := range analyze.Words(run) {
		characters++
		if characters > maxDivided {
			return "", nil
		}
		found, err := c.hasPhrase(ctx, run[start:end])
		if err == nil && !found && next > start {
			parts, start = append(parts, run[start:next]), next
			found, err = c.hasPhrase(ctx, run[start:end])
		}
		if !found {
			return "", err
		}
	}
	parts = append(parts, run[start:])
	if 3*len(parts) > 2*characters {
		return "", nil
	}
	return strings.Join(parts, " "), nil
}

// hasPhrase tells whether a document has a text as it is written.
func (c *corpus) hasPhrase(ctx context.Context, text string) (bool, error) {
	return c.hasFirst(ctx, typedPatterns(text))
}

// hasFirst tells whether a document has the first of some patterns.
func (c *corpus) hasFirst(ctx context.Context, patterns []pattern) (bool, error) {
	cl := &clause{patterns: patterns[:min(len(patterns), 1)]}
	err := c.resolve(ctx, cl)
	return len(cl.hits) > 0, err
}
