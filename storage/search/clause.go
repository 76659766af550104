package search

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/rendex/rendex/storage"
	"github.com/rendex/rendex/storage/analyze"
	"github.com/rendex/rendex/storage/index"
)

// fieldDescription is searched as the title is, and has no values to filter by.
const fieldDescription = "description"

// clause is a word or a phrase of a query.
type clause struct {
	// typed is where it stands in the query.
	typed Range
	// patterns are its alternatives, beginning with what was typed.
	patterns []pattern
	// field is the title, the description, or empty for anywhere.
	field string
	// plain tells that no quote, sign, star or field makes it literal.
	plain, required, excluded bool

	// The rest is set by resolve. rarity is its inverse document frequency.
	finders []*finder
	hits    []hit
	rarity  float32
}

// plan is what a query's text asks for.
type plan struct {
	text              string
	wanted, unwanted  []*clause
	conditions, vetos []condition
}

// plan reads a query, and finds the documents of its clauses.
func (c *corpus) plan(ctx context.Context, text string, synonyms thesaurus) (*plan, error) {
	p := &plan{text: analyze.Clip(text, maxQueryBytes)}
	switch page, err := c.pastedPage(ctx, p.text); {
	case err != nil:
		return nil, err
	case page != nil:
		p.conditions = []condition{*page}
		return p, nil
	}
	var clauses []*clause
	for _, it := range readItems(p.text) {
		isField, err := c.hasField(ctx, it.field)
		switch {
		case err != nil:
			return nil, err
		case it.field == storage.FieldTitle || it.field == fieldDescription:
		case isField:
			p.addCondition(it)
			continue
		case it.field != "":
			it.field, it.value.Start = "", it.whole.Start
		}
		clauses = append(clauses, clausesOf(p.text, it)...)
	}
	clauses = withinLimits(clauses)
	// With nothing to exclude them from, words such as -fPIC are what is sought.
	if len(p.conditions)+len(p.vetos) == 0 && !slices.ContainsFunc(clauses, func(cl *clause) bool { return !cl.excluded }) {
		for _, cl := range clauses {
			cl.excluded = false
		}
	}
	for _, cl := range synonyms.expand(p.text, clauses) {
		if err := c.resolve(ctx, cl); err != nil {
			return nil, err
		}
		if cl.excluded {
			p.unwanted = append(p.unwanted, cl)
		} else {
			p.wanted = append(p.wanted, cl)
		}
	}
	p.discountFillers()
	return p, nil
}

// discountFillers drops an emoji that no document has, if words remain, and lowers the words that frame a question.
func (p *plan) discountFillers() {
	if p.wording() != "" {
		p.wanted = slices.DeleteFunc(p.wanted, func(cl *clause) bool {
			return cl.plain && len(cl.hits) == 0 && analyze.Wording(cl.typed.of(p.text)) == ""
		})
	}
	for _, cl := range p.wanted {
		if len(p.wanted) >= longQuery && cl.plain && framesQuestion(cl.typed.of(p.text)) {
			cl.rarity = min(cl.rarity, framingRarity)
		}
	}
}

// framesQuestion tells the English words that are common in questions, and yet rare in the pages that answer them.
func framesQuestion(word string) bool {
	switch strings.ToLower(word) {
	case "how", "much", "many", "why", "what", "who", "where", "do", "does", "can", "should", "i", "me", "my", "we", "our", "you", "your":
		return true
	}
	return false
}

func (p *plan) addCondition(it item) {
	value := it.value.of(p.text)
	if it.prefix {
		value += "*"
	}
	switch condition := typedCondition(it.field, value); {
	case len(p.conditions)+len(p.vetos) == MaxConditions:
	case it.excluded:
		p.vetos = append(p.vetos, condition)
	default:
		p.conditions = append(p.conditions, condition)
	}
}

func clausesOf(query string, it item) (clauses []*clause) {
	terms := []Range{it.value}
	if !it.quoted && !it.excluded {
		terms = splitTerms(query, it.value)
	}
	for i, typed := range terms {
		prefix := it.prefix && i == len(terms)-1 || strings.HasPrefix(query[typed.End:], "*") && !it.quoted
		required := it.required || it.quoted || it.field != ""
		patterns := patternsOf(typed.of(query), prefix)
		patterns = slices.DeleteFunc(patterns, func(p pattern) bool { return it.excluded && p.fallback || it.quoted && p.respelled })
		if len(patterns) > 0 {
			clauses = append(clauses, &clause{
				typed: typed, patterns: patterns, field: it.field,
				plain: !required && !it.excluded && !prefix, required: required, excluded: it.excluded,
			})
		}
	}
	return clauses
}

// withinLimits drops the words and the stars of a query past their limits.
func withinLimits(clauses []*clause) []*clause {
	room, prefixes := maxWords, 0
	for i, cl := range clauses {
		if room <= 0 {
			return clauses[:i]
		}
		longest, isPrefix := 0, false
		for j := range cl.patterns {
			steps := cl.patterns[j].steps
			steps = steps[:min(len(steps), room)]
			last := &steps[len(steps)-1]
			last.prefix = last.prefix && prefixes < maxPrefixes
			cl.patterns[j].steps, longest, isPrefix = steps, max(longest, len(steps)), isPrefix || last.prefix
		}
		room -= longest
		if isPrefix {
			prefixes++
		}
	}
	return clauses
}

// resolve finds the documents of a clause.
func (c *corpus) resolve(ctx context.Context, cl *clause) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var within func(index.Record) span
	switch cl.field {
	case storage.FieldTitle:
		within = func(r index.Record) span { return span{0, r.DescriptionStart} }
	case fieldDescription:
		within = func(r index.Record) span { return span{r.DescriptionStart, r.TextStart} }
	}
	for _, p := range cl.patterns {
		if p.steps[0].place == middle && len(cl.hits) > 0 {
			continue // that search is slow, and finds more by chance than the others
		}
		f, err := c.finder(ctx, p)
		if err != nil {
			return err
		}
		var skip []hit
		if p.fallback {
			skip = cl.hits
		}
		cl.finders, cl.hits = append(cl.finders, f), unite(cl.hits, f.hits(skip, within), p.weight)
	}
	found := float64(len(cl.hits))
	cl.rarity = float32(math.Log1p((float64(c.live) - found + 0.5) / (found + 0.5)))
	return nil
}

// rewind prepares for a series of calls to spans.
func (cl *clause) rewind() {
	for _, f := range cl.finders {
		f.rewind()
	}
}

// spans returns the clause's places in a document, in order, reusing a slice. Documents must be given in order.
func (cl *clause) spans(spans []span, document int) []span {
	spans = spans[:0]
	for _, f := range cl.finders {
		if len(spans) == 0 {
			spans = f.appendSpans(spans, document)
		} else if !f.fallback {
			spans = f.appendSpans(spans, document)
			sortSpans(spans)
		}
	}
	return spans
}

// wording returns that of all the wanted clauses together.
func (p *plan) wording() string {
	words := make([]string, len(p.wanted))
	for i, cl := range p.wanted {
		words[i] = cl.typed.of(p.text)
	}
	return analyze.Wording(strings.Join(words, " "))
}
