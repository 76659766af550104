package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/rendex/rendex/storage/index"
)

// candidate is a matching document with its score.
type candidate struct {
	document int
	// id breaks ties. Unlike the document's number, it stays the same when segments are merged.
	id int64
	// score includes factor, by which boosts and missing words multiply it.
	score, factor float32
	// value is what an order sorts it by.
	value *sortValue
}

func byScore(a, b candidate) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return cmp.Compare(a.id, b.id)
}

func byDocument(a, b candidate) int { return cmp.Compare(a.document, b.document) }

// rank returns the first n matches. Every match is scored by its words. Then, unless an order is given, the best are
// also scored by the nearness of those words and by incoming links. That only adds, so they stay ahead of the rest, and
// every page of results is cut from one list.
func (c *corpus) rank(ctx context.Context, p *plan, m matches, boosts [][]float32, order *order, n int) ([]candidate, error) {
	scores, err := c.scoreWords(ctx, p)
	if err != nil {
		return nil, err
	}
	compare := byScore
	if order != nil {
		compare = order.compare
	}
	podium, at := newPodium(max(n, finalists), compare), 0
	for document := range m.All() {
		for document >= c.segments[at].first+len(boosts[at]) {
			at++
		}
		number := document - c.segments[at].first
		next := candidate{document: document, id: c.segments[at].Records.ID(number), score: 1, factor: boosts[at][number]}
		if order != nil {
			next.value = order.values[at][number]
		}
		if scores != nil {
			next.score = scores[document]
			next.factor *= m.coverage[document]
		}
		next.score *= next.factor
		podium.offer(next)
	}
	ranked := podium.best()
	if best := ranked[:min(len(ranked), finalists)]; order == nil && len(p.wanted) > 0 && len(best) > 0 {
		slices.SortFunc(best, byDocument)
		c.scoreNearness(p, best)
		if err := c.scoreLinks(ctx, p, best); err != nil {
			return nil, err
		}
		slices.SortFunc(best, byScore)
	}
	return ranked[:min(len(ranked), n)], nil
}

// scoreWords returns each document's score for the wanted clauses, or nil if there are none. It is BM25 for the whole
// document, plus a term for its title, headings and defined terms, in which a word counts by the share that it makes up.
func (c *corpus) scoreWords(ctx context.Context, p *plan) ([]float32, error) {
	if len(p.wanted) == 0 {
		return nil, nil
	}
	scores := make([]float32, c.size)
	perWord := saturation * lengthEffect / c.meanLength
	var total float32
	for _, cl := range p.wanted {
		total += cl.rarity
		hits := cl.hits
		for _, s := range c.segments {
			for end := int32(s.first + s.Records.Len()); len(hits) > 0 && hits[0].document < end; hits = hits[1:] {
				h := &hits[0]
				number := int(h.document) - s.first
				length := float32(s.Records.Length(number))
				score := textWeight(s.Records.Quoted(number)) * saturate(h.count, saturation*(1-lengthEffect)+perWord*length)
				if h.shares[index.Title]+h.shares[index.Heading]+h.shares[index.Definition] > 0 {
					score += scoreShares(h.shares)
				}
				scores[h.document] += cl.rarity * score
			}
		}
	}

	// A title, heading or defined term that is just the query says more than its words do one by one.
	lists, err := c.lists(ctx, index.Labels.With(p.wording()), index.WithPostings)
	label := &term{forms: make([][]form, len(lists))}
	for i := range lists {
		for j := range lists[i] {
			label.forms[i] = append(label.forms[i], form{list: &lists[i][j], weight: 1})
		}
	}
	for _, h := range c.gather(label) {
		scores[h.document] += total * wordingWeight * scoreShares(h.shares)
	}
	return scores, err
}

// textWeight is how much the words of a document's text count, if a share of that is quoted from other documents.
func textWeight(quoted float32) float32 { return 1 - (1-quotedWeight)*quoted }

func scoreShares(shares [index.Places]float32) float32 {
	return titleWeight*saturate(shares[index.Title], 1) +
		headingWeight*saturate(shares[index.Heading], 1) +
		definitionWeight*saturate(shares[index.Definition], 1)
}

// saturate grows from 0 towards 1, and is halfway there at half.
func saturate(amount, half float32) float32 { return amount / (amount + half) }

// scoreNearness adds, for each two clauses that are neighbours in the query, a score for standing near each other.
func (c *corpus) scoreNearness(p *plan, candidates []candidate) {
	if len(p.wanted) < 2 {
		return
	}
	for _, cl := range p.wanted {
		cl.rewind()
	}
	var left, right []span
	for i := range candidates {
		d := &candidates[i]
		factor := d.factor * textWeight(c.record(d.document).Quoted)
		right = p.wanted[0].spans(right, d.document)
		for j, cl := range p.wanted[1:] {
			left, right = right, cl.spans(left, d.document)
			adjacent, near := countNeighbours(left, right)
			rarity := min(cl.rarity, p.wanted[j].rarity)
			d.score += factor * rarity * (adjacentWeight*saturate(adjacent, saturation) + nearWeight*saturate(near, saturation))
		}
	}
}

// countNeighbours returns how many of the left spans a right one follows at once, and how many have one near.
func countNeighbours(left, right []span) (adjacent, near float32) {
	next := 0
	for _, l := range left {
		for next < len(right) && right[next].start < l.end {
			next++
		}
		follows := next < len(right) && right[next].start-l.end < nearWords
		if follows || next > 0 && l.start-right[next-1].end < nearWords {
			near++
		}
		if follows && right[next].start == l.end {
			adjacent++
		}
	}
	return adjacent, near
}

// scoreLinks adds a score for the links, from a document's own source, that have the words of the query. The shorter a
// link's text, the more each word counts.
func (c *corpus) scoreLinks(ctx context.Context, p *plan, candidates []candidate) error {
	targets := map[string]map[index.Address]int{}
	for i, d := range candidates {
		at, number := c.locate(d.document)
		s := &c.segments[at]
		if targets[s.Source] == nil {
			targets[s.Source] = map[index.Address]int{}
		}
		targets[s.Source][s.Records.At(number).Address] = i
	}
	for _, cl := range p.wanted {
		terms := cl.finders[0].terms
		for _, t := range terms {
			shares, err := c.linkShares(ctx, t, targets, len(candidates))
			if err != nil {
				return err
			}
			for i, share := range shares {
				candidates[i].score += candidates[i].factor * cl.rarity * linkWeight * saturate(share, 1) / float32(len(terms))
			}
		}
	}
	return nil
}

// linkShares returns, for each of n targets, the sum of a term's shares of the links to it.
func (c *corpus) linkShares(ctx context.Context, t *term, targets map[string]map[index.Address]int, n int) ([]float32, error) {
	// Whole numbers add up the same in any order.
	const whole = 840
	sums := make([]int, n)
	var links []int
	for _, stem := range stemsOnce(t.stems) {
		lists, err := c.lists(ctx, index.Links.With(stem), index.WithPositions)
		if err != nil {
			return nil, err
		}
		for s, list := range c.each(lists) {
			targets := targets[s.Source]
			for _, cursor := range s.postings(list) {
				links = cursor.AppendPositions(links[:0])
				for _, link := range links {
					if i, ok := targets[index.Link(link).Target()]; ok {
						sums[i] += whole / index.Link(link).Words()
					}
				}
			}
		}
	}
	shares := make([]float32, n)
	for i, sum := range sums {
		shares[i] = float32(sum) / whole
	}
	return shares, nil
}
