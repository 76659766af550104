package render

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestEndpointIgnoresWhatVariesBetweenPages(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := func() endpoint {
			id := rapid.StringMatching(`[a-z]{0,4}[0-9][a-z0-9]{0,8}`).Draw(t, "id")
			query := rapid.Permutation([]string{"op=poll", "t=" + id}).Draw(t, "query")
			return endpointOf("GET", "https://a.test/rooms/"+id+"/wait?"+strings.Join(query, "&"))
		}
		a, b, article := name(), name(), endpointOf("GET", "https://a.test/rooms/1/wait?op=article&t=1")
		if a != b || a.path != article.path || a.call == article.call {
			t.Fatalf("%v, %v, %v", a, b, article)
		}
	})
}

func TestSocketIsJudgedApartFromPollsOfItsPath(t *testing.T) {
	if socket, poll := endpointOf("GET", "wss://a.test/io"), endpointOf("GET", "https://a.test/io"); socket.path == poll.path {
		t.Errorf("both are %q", poll.path)
	}
}

func TestSupplierIsNeverTakenForEndless(t *testing.T) {
	const full = 10 * time.Second
	rapid.Check(t, func(t *rapid.T) {
		site, ep, start := newEndpoints(full), endpointOf("GET", "https://a.test/api"), time.Now()
		supplied := false
		for _, supplies := range rapid.SliceOf(rapid.Bool()).Draw(t, "pages") {
			if supplies {
				site.supplied(ep, false)
				supplied = true
			} else {
				site.outwaited(ep, site.deadline(openRequest{endpoint: ep, start: start, delivery: &delivery{}}).Sub(start), 0)
			}
			if wait := site.deadline(openRequest{endpoint: ep, start: start, delivery: &delivery{}}).Sub(start); wait > full || (supplied && wait != full) {
				t.Fatalf("waits %v", wait)
			}
		}
	})
}

func TestManyTabsDoNotUseUpThePatienceForLoadingPages(t *testing.T) {
	const full = time.Hour
	site := newEndpoints(full)
	loading := openRequest{endpoint: endpointOf("GET", "ws://a.test/"), start: time.Now().Add(full), delivery: &delivery{}, stream: true, unfinished: true}
	for _, want := range []time.Duration{full, site.brief()} {
		for range mostFullWaits {
			site.outwaited(loading.endpoint, full, 0)
		}
		if wait := site.deadline(loading).Sub(loading.start); wait != want {
			t.Errorf("waits %v, want %v", wait, want)
		}
		site.open[loading.endpoint.call].since = time.Now().Add(-2 * full)
	}
}

func TestRoutineIsOnlyWhatEveryPageIsTold(t *testing.T) {
	// heard returns the exchange of a page whose text grew by the given amount after each message.
	heard := func(growth int, messages ...string) *exchange {
		x := &exchange{}
		for _, message := range messages {
			x.receive([]byte(message))
			x.textChanged(growth, time.Time{})
		}
		return x
	}
	for name, c := range map[string]struct {
		lesson func(n int) *exchange
		later  *exchange
		done   bool
	}{
		"greeting":         {func(n int) *exchange { return heard(5, fmt.Sprintf("hello, id x%d", n)) }, heard(5, "hello, id 77"), true},
		"greeting to come": {func(int) *exchange { return heard(5, "ready", "hello") }, heard(0, "ready"), false},
		"ticker":           {func(int) *exchange { return heard(1, "online: 99", "online: 100") }, heard(1, "online: 7"), true},
		"rows":             {func(int) *exchange { return heard(2, "row 10", "row 11") }, heard(2, "row 10"), false},
		"text of its own":  {func(n int) *exchange { return heard(5, "hello", strings.Repeat("a", n+1)) }, heard(5, "hello"), false},
		"something new":    {func(int) *exchange { return heard(5, "hello") }, heard(5, "hello", "wait"), false},
		"unreadable":       {func(int) *exchange { return &exchange{irregular: true} }, heard(5, "hello"), false},
	} {
		var r routine
		for n := range lessons {
			if r.isDone(c.later) {
				t.Errorf("%s: done after %d pages", name, n)
			}
			r.learn(c.lesson(n))
		}
		if r.isDone(c.later) != c.done {
			t.Errorf("%s: done is %t", name, !c.done)
		}
	}
}

func TestMessageThatOnlySomePagesGetIsAlwaysAwaited(t *testing.T) {
	var common, rare exchange
	common.receive([]byte("hello"))
	rare.receive([]byte("hello"))
	rare.receive([]byte("sold out"))
	var r routine
	for range 2 * lessons {
		r.learn(&common)
		r.learn(&common)
		r.learn(&rare)
		if r.isDone(&common) {
			t.Fatalf("done after %d pages", r.pages)
		}
	}
}

func TestWaitIsSparedOnlyAsFarAsAPageAsksWhatOthersDid(t *testing.T) {
	const full, brief = 10 * time.Second, time.Second
	start := time.Now().Add(time.Hour) // so that the time which this test takes does not count
	socket := func(url string, greeted bool, messages ...string) openRequest {
		d := &delivery{}
		d.question.add([]byte(url))
		d.open()
		for _, message := range messages {
			d.question.send([]byte(message), time.Time{})
		}
		if greeted {
			d.receive([]byte("hello"))
			d.textChanged(5, time.Time{})
			d.heard = start
		}
		return openRequest{endpoint: endpointOf("GET", url), start: start, delivery: d, stream: true}
	}
	const url = "ws://a.test/live/1"
	for _, greets := range []bool{false, true} {
		site, common := newEndpoints(full), socket(url, greets, "join lobby 1")
		for n := range 2 * lessons {
			site.outwaited(common.endpoint, []time.Duration{full, brief}[n/lessons], 0)
			site.exchanged(common.endpoint, &common.delivery.exchange)
		}
		loading, connecting, opaque := common, common, socket(url, greets, "join lobby 1")
		loading.unfinished, connecting.connecting, opaque.delivery.question.opaque = true, true, true
		loadingWait := full
		if greets {
			site.supplied(common.endpoint, true)
			loadingWait = full / 2
		}
		fed := socket(url, greets, "join lobby 1")
		fed.delivery.receive([]byte("first paragraph"))
		fed.delivery.plausible, fed.delivery.certain, fed.delivery.heard = true, true, start
		for name, c := range map[string]struct {
			request openRequest
			want    time.Duration
		}{
			"the same":                {common, 0},
			"another id in the URL":   {socket("ws://a.test/live/2", greets, "join lobby 1"), brief},
			"another id in a message": {socket(url, greets, "join lobby 2"), brief},
			"a body":                  {opaque, brief},
			"another topic":           {socket(url, greets, "join blog 1"), full},
			"given text of its own":   {fed, full / 2},
			"not yet connected":       {connecting, full},
			"loading":                 {loading, loadingWait},
		} {
			if got := site.deadline(c.request).Sub(start); got != c.want {
				t.Errorf("%s, greeted %t: waits %v, want %v", name, greets, got, c.want)
			}
		}
	}
}
