package render

import (
	"hash/maphash"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// lessons is how many pages confirm what an open request does before later pages rely on it.
	lessons = 3
	// briefShare is the share of the full wait that a request gets while it is being confirmed as endless, and the
	// least that a stream which may be content gets after its last message.
	briefShare = 10
	// mostFullWaits is how many pages wait in full for a request because they say that they are loading, or have sent it
	// something new. A site may have a widget that always does.
	mostFullWaits = 32
	// mostQuestions bounds the questions and topics that are remembered for a call.
	mostQuestions = 256
	// mostSuppliers bounds the memory for sites whose every page has an endpoint of its own.
	mostSuppliers = 100_000
)

// endpoint names a request in two widths, with the parts that vary between pages left out.
type endpoint struct {
	// path is the host and path. What has supplied content is remembered by this, the wider name.
	path string
	// call adds the method and query. What never ends is remembered by this, the narrower one.
	call string
}

func endpointOf(method, rawURL string) endpoint {
	u, err := url.Parse(rawURL)
	if err != nil {
		return endpoint{path: rawURL, call: rawURL}
	}
	stable := func(part string) string {
		if strings.ContainsAny(part, "0123456789") {
			return "*"
		}
		return part
	}
	segments := strings.Split(u.Path, "/")
	for i, segment := range segments {
		segments[i] = stable(segment)
	}
	var query []string
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		name, value, _ := strings.Cut(pair, "=")
		query = append(query, stable(name)+"="+stable(value))
	}
	slices.Sort(query)
	path := u.Host + strings.Join(segments, "/")
	if strings.HasPrefix(u.Scheme, "ws") {
		// A library may begin with polls of the same path, whose answers cannot be read.
		path = "ws://" + path
	}
	return endpoint{path: path, call: method + " " + path + "?" + strings.Join(query, "&")}
}

// endpoints remembers, for one site, which requests stay open and which supply content. It decides how long an open
// request holds a page.
type endpoints struct {
	full time.Duration
	seed maphash.Seed

	mu sync.Mutex
	// suppliers tells, for each, whether it is certain that the content was its.
	suppliers map[uint64]bool
	open      map[string]*openCall
	scouts    map[*request]scout
}

// openCall is the record of a call that has stayed open.
type openCall struct {
	// since is when the first page gave up on it.
	since time.Time
	// fullWaits and briefWaits count the pages that waited for it in vain.
	fullWaits, briefWaits int
	// laterFullWaits leaves out those that began before anything was known, of which there are as many as tabs.
	laterFullWaits int
	// longestGap is the longest silence after which it supplied more content.
	longestGap time.Duration
	// connects is set once a page has had an answer, if only a socket's handshake.
	connects bool
	// topics holds those that pages have sent.
	topics map[shape]bool
	// routine is that of all pages, and answers holds that of the pages that asked each question, by its key.
	routine routine
	answers map[uint64]*routine
}

// openRequest is a request of one page that has not ended, as far as it matters for how long it is waited for.
type openRequest struct {
	endpoint endpoint
	start    time.Time
	// delivery is what the page and the endpoint have said to each other.
	delivery *delivery
	// stream marks a socket or an event stream, and connecting a socket whose handshake is under way.
	stream, connecting bool
	// unanswered marks any other request for data that has had no answer.
	unanswered bool
	// unfinished tells that the page looks as if it were waiting for something.
	unfinished bool
}

// after returns the time that lies the given span after the request opened, or the page last asked it for something.
func (r openRequest) after(span time.Duration) time.Time {
	return latest(r.start, r.delivery.openedAt, r.delivery.question.askedAt).Add(span)
}

func newEndpoints(full time.Duration) *endpoints {
	return &endpoints{
		full: full, seed: maphash.MakeSeed(), suppliers: map[uint64]bool{}, open: map[string]*openCall{}, scouts: map[*request]scout{},
	}
}

// brief is the short wait. See briefShare.
func (e *endpoints) brief() time.Duration { return e.full / briefShare }

// deadline returns when a request stops holding its page.
func (e *endpoints) deadline(r openRequest) time.Time {
	e.mu.Lock()
	defer e.mu.Unlock()
	full, d := r.start.Add(e.full), r.delivery
	known := e.open[r.endpoint.call]
	certain, supplier := e.suppliers[maphash.String(e.seed, r.endpoint.path)]
	if d.seemsToSupply() {
		supplier, certain = true, certain || d.certain
	}
	switch {
	case known == nil, supplier && known.fullWaits < lessons:
		return full
	case known.fullWaits < lessons && full.Before(known.since.Add(e.full/2)):
		return full // it was half over when the first wait ended, and will teach too
	case r.connecting && known.connects:
		return full // the page has not had its say
	case r.unfinished && (r.unanswered || r.stream && d.heard.IsZero()) && known.isWary():
		return full
	case known.isAnswered(r, supplier):
		return r.start
	case known.routine.isDue(&d.exchange):
		return full
	case !supplier, !r.unfinished && len(known.routine.notable) > 0 && known.routine.isDone(&d.exchange):
		if known.isWary() && known.isNewTopic(&d.question) {
			return full
		}
		return earliest(full, r.after(e.brief()))
	case d.heard.IsZero():
		return full
	}
	silence := max(e.brief(), 2*known.longestGap)
	if certain {
		silence = max(silence, e.full/2)
	}
	return earliest(full, latest(r.after(silence), d.heard.Add(silence)))
}

// isWary tells whether a page that differs from the others still gets the full wait.
func (c *openCall) isWary() bool { return c.laterFullWaits < mostFullWaits }

// isNewTopic tells whether a page has sent a kind of message that no other has.
func (c *openCall) isNewTopic(q *question) bool {
	return slices.ContainsFunc(q.topics, func(topic shape) bool { return !c.topics[topic] })
}

// isAnswered tells whether a page has asked just what others did, and has had all that they got.
func (c *openCall) isAnswered(r openRequest, supplier bool) bool {
	// A server may have been only slow. A stream is meant to stay open, but any other request is trusted to do so only if
	// it has never brought content, not even during the brief waits.
	trusted := supplier && r.stream || !supplier && c.briefWaits >= lessons
	return trusted && !r.unfinished && c.answers[r.delivery.question.key()].isDone(&r.delivery.exchange)
}

// outwaited records that a page stopped waiting for a request after the given time. gap is the longest silence after
// which its endpoint brought that page content.
func (e *endpoints) outwaited(ep endpoint, waited, gap time.Duration) {
	e.mu.Lock()
	defer e.mu.Unlock()
	known := e.open[ep.call]
	if known == nil {
		known = &openCall{since: time.Now(), topics: map[shape]bool{}, answers: map[uint64]*routine{}}
		e.open[ep.call] = known
	}
	if waited >= e.full {
		known.fullWaits++
		if time.Since(known.since) >= waited {
			known.laterFullWaits++
		}
	} else {
		known.briefWaits++
	}
	known.longestGap = max(known.longestGap, gap)
}

// exchanged records what a page and an endpoint said to each other, if that has stayed open on some page.
func (e *endpoints) exchanged(ep endpoint, x *exchange) {
	e.mu.Lock()
	defer e.mu.Unlock()
	known := e.open[ep.call]
	if known == nil {
		return
	}
	known.connects = known.connects || !x.openedAt.IsZero()
	known.routine.learn(x)
	for _, topic := range x.question.topics {
		if len(known.topics) < mostQuestions {
			known.topics[topic] = true
		}
	}
	key := x.question.key()
	if key != 0 && known.answers[key] == nil && len(known.answers) < mostQuestions {
		known.answers[key] = &routine{}
	}
	if same := known.answers[key]; same != nil {
		same.learn(x)
	}
}

// supplied records that an endpoint brought a page content. It is never again taken for endless.
func (e *endpoints) supplied(ep endpoint, certain bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.suppliers) < mostSuppliers || e.open[ep.call] != nil {
		key := maphash.String(e.seed, ep.path)
		e.suppliers[key] = e.suppliers[key] || certain
	}
}

func earliest(times ...time.Time) time.Time { return slices.MinFunc(times, time.Time.Compare) }
func latest(times ...time.Time) time.Time   { return slices.MaxFunc(times, time.Time.Compare) }
