package search

import (
	"fmt"
	"strings"

	"github.com/rendex/rendex/storage"
)

// Options tune every search. Changing them needs no crawl.
type Options struct {
	Boosts []Boost `mapstructure:"boosts" json:"boosts"`
	// Synonyms are each a list of words or phrases that find each other, as in "tv, television". With an arrow, as in
	// "fruit => apple, pear", those on the left also find those on the right.
	Synonyms []string `mapstructure:"synonyms" json:"synonyms"`
}

// Boost multiplies the scores of some documents. It has either URL, or Field and Value.
type Boost struct {
	// URL is a part of a URL, in which * stands for anything.
	URL string `mapstructure:"url" json:"url,omitempty"`
	// Field and Value are read as field:value is in a query.
	Field string `mapstructure:"field" json:"field,omitempty"`
	Value string `mapstructure:"value" json:"value,omitempty"`
	// Factor raises the documents if it is above 1, and lowers them if it is below.
	Factor float64 `mapstructure:"factor" json:"factor"`
}

// DefaultOptions has no boosts and no synonyms.
func DefaultOptions() Options { return Options{} }

// Validate checks the boosts and the synonyms.
func (o Options) Validate() error {
	for i, b := range o.Boosts {
		if (b.URL == "") == (b.Field == "") || (b.Field == "") != (b.Value == "") {
			return fmt.Errorf("boost %d in boosts must have either url, or field and value", i+1)
		}
		if !(b.Factor >= 1.0/storage.MaxBoost && b.Factor <= storage.MaxBoost) {
			return fmt.Errorf("boost %d in boosts has the factor %g: use %g to %d, such as 2 to raise or 0.5 to lower",
				i+1, b.Factor, 1.0/storage.MaxBoost, storage.MaxBoost)
		}
	}
	for _, rule := range o.Synonyms {
		if from, to := splitSynonyms(rule); len(from) == 0 || len(to) == 0 || len(to) == 1 && from[0] == to[0] {
			return fmt.Errorf(`synonyms has %q: write "tv, television", or "fruit => apple, pear"`, rule)
		}
	}
	return nil
}

// splitSynonyms returns the wordings that a rule applies to, and those that they find.
func splitSynonyms(rule string) (from, to []string) {
	split := func(list string) (wordings []string) {
		for wording := range strings.SplitSeq(list, ",") {
			wording = strings.TrimSpace(wording)
			if wording != "" {
				wordings = append(wordings, wording)
			}
		}
		return wordings
	}
	left, right, oneWay := strings.Cut(rule, "=>")
	if !oneWay {
		right = left
	}
	return split(left), split(right)
}
