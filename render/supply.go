package render

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// smallMessage is the size up to which a message is taken for a greeting or a ping, unless there is evidence that it
// became content.
const smallMessage = 128

// supply works out which endpoints brought one page its content, from when their data arrived and when the text
// changed. In doubt it gives the credit, which costs waiting and not content.
type supply struct {
	// deliveries is keyed by the endpoint's path.
	deliveries map[string]*delivery
	// size is the size of the page's text when it was last measured, and peak the largest that it has been.
	size, peak int
	measuredAt time.Time
	// calmAt is the watch's count of changes at that time, if nothing but open requests was pending then.
	calmAt int
}

// delivery is what one endpoint sent to the page.
type delivery struct {
	endpoint endpoint
	exchange
	// arrived is unset while the page has only sent.
	arrived bool
	// givenUp is set once the page has stopped waiting for the endpoint. What is said after that teaches nothing.
	givenUp bool
	// sizeBefore is the text's size before the first data.
	sizeBefore int
	// plausible is set unless all data was small messages that came while other things were changing the page.
	plausible bool
	// certain is set if a message came while nothing else was changing the page.
	certain bool
	// words are those of the small messages.
	words []string

	// heard is when data last changed the text, and gap is the longest time between two such changes.
	heard time.Time
	gap   time.Duration
	// unmeasured is when data last arrived, if the text has not changed since.
	unmeasured time.Time
}

// seemsToSupply tells whether the text has changed after data that may well have been the cause.
func (d *delivery) seemsToSupply() bool { return d.plausible && !d.heard.IsZero() }

// from returns what an endpoint has delivered, which may be nothing.
func (s *supply) from(ep endpoint) *delivery {
	if s.deliveries[ep.path] == nil {
		s.deliveries[ep.path] = &delivery{endpoint: ep}
	}
	return s.deliveries[ep.path]
}

// arrived records data for r, and tells whether it is the first from its endpoint. message is nil if the data is not
// known. changes is the watch's counter.
func (s *supply) arrived(r *request, message []byte, changes int) (first bool) {
	d := r.delivery
	if first = !d.arrived; first {
		d.arrived, d.sizeBefore = true, s.size
	}
	d.receive(message)
	d.unmeasured = time.Now()
	switch {
	case d.plausible:
	case changes == s.calmAt:
		// Whatever changes from here on, this message is the likely cause.
		d.plausible, d.certain, d.sizeBefore = true, true, s.size
	case message == nil || len(message) > smallMessage || !utf8.Valid(message):
		d.plausible = true
	case len(d.words) < mostNotes:
		d.words = append(d.words, strings.FieldsFunc(string(message), func(r rune) bool { return !unicode.IsLetter(r) })...)
	}
	return first
}

// measured records the size of the text. calmAt is -1 unless nothing but open requests is pending.
func (s *supply) measured(size, calmAt int) {
	changed, growth := size != s.size, size-s.peak
	s.size, s.peak, s.calmAt = size, max(size, s.peak), calmAt
	for _, d := range s.deliveries {
		if changed && !d.unmeasured.IsZero() {
			d.textChanged(growth, s.measuredAt)
			if !d.heard.IsZero() {
				d.gap = max(d.gap, d.unmeasured.Sub(d.heard))
			}
			d.heard, d.unmeasured = d.unmeasured, time.Time{}
		}
	}
	s.measuredAt = time.Now()
}

// credit tells the site's memory which endpoints supplied the page. shows tells whether the page holds a word.
func (s *supply) credit(site *endpoints, shows func(word string) bool) {
	const shortestWord = 6 // shorter ones, as "type" and "hello", are on many pages anyway
	for _, d := range s.deliveries {
		if d.arrived && !d.givenUp {
			site.exchanged(d.endpoint, &d.exchange)
		}
		shown := slices.ContainsFunc(d.words, func(word string) bool { return len(word) >= shortestWord && shows(word) })
		if shown || (d.plausible && s.size != d.sizeBefore) {
			site.supplied(d.endpoint, shown || d.certain)
		}
	}
}
