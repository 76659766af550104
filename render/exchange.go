package render

import (
	"hash/crc32"
	"hash/crc64"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	// mostShapes bounds the kinds of message that are told apart.
	mostShapes = 64
	// effectWithin is how soon after a message the text must change, for the message to be taken as the cause.
	effectWithin = time.Second
	// idLength is the length from which a run of ASCII letters is taken for an identifier.
	idLength = 20
)

// shape identifies a message without its figures and identifiers.
type shape uint32

// shapeOf also returns the length of the shortest word that it left out, or 1 if there is none.
func shapeOf(message []byte) (s shape, figure int) {
	if utf8.Valid(message) {
		var words []byte
		apart := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit) && r != '-' && r != '_' }
		for word := range strings.FieldsFuncSeq(string(message), apart) {
			length := utf8.RuneCountInString(word)
			if !strings.ContainsFunc(word, unicode.IsDigit) && (length < idLength || length < len(word)) {
				words = append(append(words, word...), ' ')
			} else if figure == 0 || length < figure {
				figure = length
			}
		}
		message = words
	}
	return shape(crc32.ChecksumIEEE(message)), max(figure, 1)
}

// question is what a page has told an endpoint. A server that is asked the very same by every page has no way to give
// one of them content of its own.
type question struct {
	// parts holds the hash of each URL and message, once, and topics the shape of each message.
	parts  []uint64
	topics []shape
	// opaque is set if some of it is not known, as the body of a POST is not.
	opaque bool
	// askedAt is when the page last sent a message that may be answered with content.
	askedAt time.Time
}

// add takes a URL or a message.
func (q *question) add(part []byte) {
	hash := crc64.Checksum(part, crc64.MakeTable(crc64.ISO))
	if q.opaque = q.opaque || len(q.parts) >= mostShapes; !q.opaque && !slices.Contains(q.parts, hash) {
		q.parts = append(q.parts, hash)
	}
}

// send takes a message. heard is when the endpoint last changed the page's text. A topic that comes again though it has
// brought no text is a heartbeat's.
func (q *question) send(message []byte, heard time.Time) {
	q.add(message)
	topic, _ := shapeOf(message)
	isNew := len(q.topics) < mostShapes && !slices.Contains(q.topics, topic)
	if isNew {
		q.topics = append(q.topics, topic)
	}
	if isNew || heard.After(q.askedAt) {
		q.askedAt = time.Now()
	}
}

// key is the same for two questions with the same parts, in any order. It is 0 for an opaque one, which equals no other.
func (q *question) key() (sum uint64) {
	if q.opaque {
		return 0
	}
	for _, part := range q.parts {
		sum += part
	}
	return sum
}

// exchange is what one page and one endpoint said to each other.
type exchange struct {
	question question
	// openedAt is when a socket's handshake ended, or else when the first data came.
	openedAt time.Time
	// received holds when each shape first came. notable holds those after which the text changed, and those that came
	// as the stream opened, to which a page may respond.
	received map[shape]time.Time
	notable  map[shape]bool
	// figure is 0 until a shape comes again. Text that then grows by less has only got a new figure for an old one.
	figure int
	// irregular is set if data could not be read, or if a shape came again and added text, as the rows of a list do.
	irregular bool
}

// open notes that the endpoint has answered.
func (x *exchange) open() {
	if x.openedAt.IsZero() {
		x.openedAt = time.Now()
	}
}

// receive takes a message, which is nil if it is not known.
func (x *exchange) receive(message []byte) {
	x.open()
	if x.irregular = x.irregular || message == nil || len(x.received) >= mostShapes; x.irregular {
		return
	}
	if x.received == nil {
		x.received, x.notable = map[shape]time.Time{}, map[shape]bool{}
	}
	if s, figure := shapeOf(message); x.received[s].IsZero() {
		x.received[s], x.notable[s] = time.Now(), time.Since(x.openedAt) < effectWithin
	} else {
		x.figure = figure
	}
}

// clone returns a copy that later messages leave alone.
func (x *exchange) clone() exchange {
	c := *x
	c.received, c.notable = maps.Clone(x.received), maps.Clone(x.notable)
	return c
}

// summary is the same for two exchanges that received the same shapes.
func (x *exchange) summary() (sum shape) {
	for s := range x.received {
		sum += s + 1
	}
	return sum
}

// textChanged takes the number of characters by which the page's text has grown since it was last measured.
func (x *exchange) textChanged(growth int, lastMeasured time.Time) {
	for s, at := range x.received {
		x.notable[s] = x.notable[s] || at.After(lastMeasured) || time.Since(at) < effectWithin
	}
	x.irregular = x.irregular || x.figure > 0 && growth >= x.figure
}
