package render

import (
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/websocket"
)

// leftOpen returns the reason given for the page's one request that was left open.
func leftOpen(t *testing.T, page *Page) string {
	t.Helper()
	if len(page.Problems) != 1 || page.Problems[0].Kind != LeftOpen {
		t.Fatalf("problems: %v", page.Problems)
	}
	return page.Problems[0].Reason
}

func TestEndlessRequestsAreRemembered(t *testing.T) {
	t.Parallel()
	for name, code := range map[string]string{
		"long poll":          `fetch("/hang/poll")`,
		"silent events":      `new EventSource("/hang/events")`,
		"socket that greets": `new WebSocket("/live/chat?as=socket&word=hi")`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			pool, url := newPool(t, s, oneTab), s.page(script(code+`; say("text", 100).then(show)`))
			for range 1 + lessons {
				leftOpen(t, mustRender(t, pool, url))
			}
			page := mustRender(t, pool, url)
			wantWords(t, page, "text")
			if reason := leftOpen(t, page); reason != "still open after 0s" {
				t.Errorf("a later page paid for it: %s", reason)
			}
		})
	}
}

func TestStreamThatSuppliesContentIsAlwaysWaitedFor(t *testing.T) {
	for name, open := range map[string]string{
		"events": `new EventSource("/live/e?as=events&ms=300&word=" + location.search.slice(1))`,
		"socket": `new WebSocket("/live/s?as=socket&ms=300&word=" + location.search.slice(1))`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			pool, url := newPool(t, s, oneTab), s.page(script(open+`.onmessage = (e) => show(e.data)`))
			for n := range 2*lessons + 1 {
				wantWords(t, mustRender(t, pool, fmt.Sprintf("%s?a%d,b%d", url, n, n)), fmt.Sprintf("a%d b%d", n, n))
			}
		})
	}
}

func TestStreamThatSaysTheSameOnEveryPageIsWaitedForOnlyUntilItHas(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.mux.Handle("/chat", websocket.Handler(func(socket *websocket.Conn) {
		var text string
		_ = websocket.Message.Send(socket, fmt.Sprintf(`{"text": "welcome", "visitor": %d}`, s.count("/chat")))
		for websocket.Message.Receive(socket, &text) == nil {
			time.Sleep(300 * time.Millisecond)
			_ = websocket.Message.Send(socket, `{"text": "`+text+`"}`)
		}
	}))
	const chat = `const chat = new WebSocket("/chat"); chat.onmessage = (e) => show(JSON.parse(e.data).text);`
	pool, plain := newPool(t, s), s.page(script(chat))
	var first sync.WaitGroup
	for range lessons {
		first.Go(func() { wantWords(t, mustRender(t, pool, plain), "welcome") })
	}
	first.Wait()

	for range 2 {
		wantWords(t, mustRender(t, pool, plain), "welcome")
	}
	if known := pool.endpoints.open[endpointOf("GET", "ws://"+s.Listener.Addr().String()+"/chat").call]; !known.routine.isDone(greeted()) {
		t.Errorf("no routine was learnt: %+v", known)
	}
	wantWords(t, mustRender(t, pool, s.page(script(chat+`chat.onopen = () => chat.send("article")`))), "welcome article")
}

func greeted() *exchange {
	var x exchange
	x.receive([]byte(`{"text": "welcome", "visitor": 99}`))
	return &x
}

func TestEndpointThatWasOnlySlowAtFirstIsWaitedForAgain(t *testing.T) {
	s := newSite(t)
	var calls atomic.Int32
	s.mux.HandleFunc("/api/{n}", func(w http.ResponseWriter, r *http.Request) {
		switch calls.Add(1) {
		case 1:
			<-r.Context().Done()
		case 2:
		default:
			time.Sleep(600 * time.Millisecond)
		}
		fmt.Fprint(w, "article")
	})
	pool, url := newPool(t, s, oneTab), s.page(script(`fetch("/api/" + Date.now()).then((r) => r.text()).then(show)`))
	leftOpen(t, mustRender(t, pool, url))
	for range lessons + 2 {
		wantWords(t, mustRender(t, pool, url), "article")
	}
}

func TestPageThatSaysItIsLoadingWaitsForARememberedRequest(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.mux.HandleFunc("/graphql", func(w http.ResponseWriter, r *http.Request) {
		if query, _ := io.ReadAll(r.Body); string(query) != "article" {
			<-r.Context().Done()
		}
		time.Sleep(600 * time.Millisecond)
		fmt.Fprint(w, "article")
	})
	page := func(text, query string) string {
		return s.page(script(`show("` + text + `"); fetch("/graphql", {method: "POST", body: "` + query + `"}).then((r) => r.text()).then((t) => out.textContent = t)`))
	}
	pool, polling := newPool(t, s, oneTab), page("text", "events")
	for range lessons + 2 {
		if mustRender(t, pool, polling).Unfinished {
			t.Error("a page with its content is called unfinished")
		}
	}
	if stalled := mustRender(t, pool, page("Loading…", "stall")); !stalled.Unfinished {
		t.Errorf("a page without its content is not called unfinished: %+v", stalled)
	}
	wantWords(t, mustRender(t, pool, page("Loading…", "article")), "article")
}

func TestAnswerToALatePostIsAwaitedOnItsLongPoll(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	posted := make(chan struct{})
	s.mux.HandleFunc("POST /hub", func(http.ResponseWriter, *http.Request) { close(posted) })
	s.mux.HandleFunc("GET /hub", func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-posted:
			time.Sleep(200 * time.Millisecond)
			fmt.Fprint(w, "article")
		case <-r.Context().Done():
		}
	})
	url := s.page(script(`show("text"); document.body.style.height = "2000px";
		fetch("/hub").then((r) => r.text()).then((text) => out.textContent = text);
		addEventListener("scroll", () => { out.textContent = "Loading"; fetch("/hub", {method: "POST", body: "more"}) }, {once: true})`))
	wantWords(t, mustRender(t, newPool(t, s, func(o *Options) { o.OpenRequestWait = 4 * time.Second }), url), "article")
}

func TestRarePageGetsWhatItAsksOfASocketThatIsIdleElsewhere(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.mux.Handle("/rooms/", websocket.Handler(func(socket *websocket.Conn) {
		var room string
		for websocket.Message.Receive(socket, &room) == nil {
			if room == "blog" || socket.Request().FormValue("id") == "2" {
				time.Sleep(600 * time.Millisecond) // longer than the brief wait
				_ = websocket.Message.Send(socket, "article")
			}
		}
	}))
	const join = `socket.onopen = () => socket.send("lobby");`
	pool := newPool(t, s, func(o *Options) { o.OpenRequestWait = 4 * time.Second })
	var running sync.WaitGroup
	for name, rare := range map[string]struct{ id, code string }{
		"topic":   {"1", `socket.onopen = () => socket.send("blog")`},
		"loading": {"2", join + `out.textContent = "Loading"`},
		"scroll": {"1", join + `document.body.style.height = "2000px";
			addEventListener("scroll", () => { out.textContent = "Loading"; socket.send("blog") }, {once: true})`},
	} {
		page := func(id, code string) string {
			return s.page(script(`show("text"); const socket = new WebSocket("/rooms/` + name + `?id=` + id + `");
				socket.onmessage = (e) => out.textContent = e.data;` + code))
		}
		running.Go(func() {
			t.Run(name, func(t *testing.T) {
				common := page("1", join)
				for range 1 + lessons {
					wantWords(t, mustRender(t, pool, common), "text")
				}
				wantWords(t, mustRender(t, pool, page(rare.id, rare.code)), "article")
			})
		})
	}
	running.Wait()
}
