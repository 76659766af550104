package search

// How much a match counts, where 1 is the word as it was typed.
const (
	// partWeight is for a part of an identifier.
	partWeight = 0.2
	// otherFormWeight is for another word with the same stem.
	otherFormWeight = 0.5
	synonymWeight   = 0.8
	// quotedWeight is for the text of a page that only quotes others, such as a blog's archive.
	quotedWeight = 0.7
)

const (
	// longQuery is the number of words from which a document may lack some.
	longQuery = 3
	// leastCoverage is the part of such a query, by the rarity of its words, that a document must have more than.
	leastCoverage = 0.7
	// framingRarity is the most that a word such as "how" counts for in it: that of a word that nine documents in ten have.
	framingRarity = 0.1
)

// BM25's k1 and b.
const (
	saturation   = 1.2
	lengthEffect = 0.4
)

// The most that each signal adds to a word's score, where its occurrences in the whole document add at most 1.
const (
	titleWeight      = 1
	headingWeight    = 1
	definitionWeight = 0.75
	// wordingWeight multiplies those three for a label that is just the query.
	wordingWeight  = 1
	linkWeight     = 1
	adjacentWeight = 1
	nearWeight     = 0.3
)

const (
	// nearWords is the distance within which two words are near.
	nearWords = 8
	// finalists is how many of the best documents are scored by nearness and links.
	finalists = 200
)
