package render

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestLoopThatIsIdleOnOtherPagesStillBringsARarePageItsText(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pool := newPool(t, s)
	// Each loop calls round, which shows the text at its sixth call on the rare page. The first is set once the page has
	// heard what is known of the site's loops.
	const page = `const rare = %t; let rounds = 0; const round = () => ++rounds == 6 && rare && show("a late paragraph");
		const sleep = (ms) => new Promise((r) => setTimeout(r, ms)), restyle = () => out.className = Math.random();
		show("text"); setTimeout(() => { %s }, 400)`
	var running sync.WaitGroup
	for name, loop := range map[string]string{
		"poll by timeouts":      `(function poll() { restyle(); fetch("/live/status").then(() => { round(); setTimeout(poll, 4000) }) })()`,
		"poll for its own job":  `setInterval(() => fetch("/live" + location.pathname).then(round), 4000)`,
		"job named in the body": `setInterval(() => fetch("/live/job", {method: "POST", body: location.href}).then(round), 4000)`,
		"scheduler":             `(function tick() { round(); setTimeout(tick, 4000) })()`,
		"carousel's own timer": `(async () => { for (;;) { await sleep(3000); restyle() } })();
			(async () => { while (rare && rounds < 6) { await sleep(3000); rounds++; round() } })()`,
		"spinner": `out.ariaBusy = rare; (function spin() { restyle(); round(); setTimeout(spin, 4000) })()`,
	} {
		running.Go(func() {
			t.Run(name, func(t *testing.T) {
				for range lessons {
					wantWords(t, mustRender(t, pool, s.page(script(fmt.Sprintf(page, false, loop)))), "text")
				}
				wantWords(t, mustRender(t, pool, s.page(script(fmt.Sprintf(page, true, loop)))), "text a late paragraph")
			})
		})
	}
	running.Wait()
}

func TestCarouselAndHeartbeatGetFewerRoundsOnLaterPages(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pool := newPool(t, s, oneTab)
	for name, c := range map[string]struct {
		loop string
		most int
	}{
		"carousel":  {`setTimeout(function next() { requestAnimationFrame(() => out.style.left = rounds + "px"); round(); setTimeout(next, 4000) }, 4000)`, 2},
		"heartbeat": {`setInterval(() => fetch("/live/beat").then(round), 4000)`, 3},
	} {
		url := s.page(script(`let rounds = 0; show("rounds: 0"); const round = () => out.textContent = "rounds: " + ++rounds;` + c.loop))
		for n := range lessons + 1 {
			rounds, _ := strconv.Atoi(strings.TrimPrefix(words(mustRender(t, pool, url)), "rounds: "))
			if (n < lessons && rounds < 8) || (n == lessons && rounds > c.most) {
				t.Errorf("the %s of page %d went round %d times", name, n+1, rounds)
			}
		}
	}
}

func TestLoopsOfSinglePagesDoNotCrowdOutThoseOfTheSite(t *testing.T) {
	site := newLoops()
	for n := range 2*mostLoops + 1 {
		site.learn(report{Loops: []string{fmt.Sprint("job", n)}})
	}
	for range lessons {
		site.learn(report{Loops: []string{"carousel", "feed"}})
	}
	site.learn(report{Loops: []string{"feed"}, Gained: true})
	if idle := site.idle(); len(idle) != 1 || idle[0] != "carousel" {
		t.Errorf("idle: %q", idle)
	}
}

func TestHeartbeatIsNotTakenForAJobForASkeletonFarBelow(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	// A page that waited for the heartbeat would reach its time limit.
	pool := newPool(t, s, func(o *Options) { o.OpenRequestWait = time.Hour })
	url := s.page(`<div class=skeleton style="margin-top: 3000px"></div>` + script(`show("text"); setInterval(() => say("beat", 0), 3000)`))
	wantWords(t, mustRender(t, pool, url), "text")
}

func TestJobIsGivenRealTime(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pool := newPool(t, s, func(o *Options) { o.OpenRequestWait = 20 * time.Second })
	for name, c := range map[string]struct {
		status      int
		text, delay string
	}{
		"accepted": {http.StatusAccepted, "queued", "500"},
		"loading":  {http.StatusOK, "Loading", "500"},
		"backoff":  {http.StatusOK, "Loading", "250 * 2 ** ++round"},
		"jitter":   {http.StatusOK, "Loading", "500 + ++round"},
	} {
		ready := sync.OnceValue(func() time.Time { return time.Now().Add(time.Second) })
		s.mux.HandleFunc("/"+name, func(w http.ResponseWriter, _ *http.Request) {
			if time.Now().Before(ready()) {
				w.WriteHeader(c.status)
			} else {
				fmt.Fprint(w, "ready")
			}
		})
		url := s.page(script(`let round = 0; show("` + c.text + `"); (async function poll() {
			const answer = await (await fetch("/` + name + `")).text(); answer ? out.textContent = answer : setTimeout(poll, ` + c.delay + `) })()`))
		wantWords(t, mustRender(t, pool, url), "ready")
	}
}

func TestPollThatGivesUpCountsAsAWaitInVain(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pool := newPool(t, s, oneTab)
	// The last page gets its text, though a part of it goes on loading.
	for first, result := range []string{"", "", "a result"} {
		mustRender(t, pool, s.page(script(fmt.Sprintf(`let delay = %d, left = 2; show("Loading");
			(async function poll() { await say("x", 0); left-- ? setTimeout(poll, delay += 10) : out.before(%q) })()`, 500+first, result))))
	}
	pool.loops.mu.Lock()
	defer pool.loops.mu.Unlock()
	if waits := slices.Collect(maps.Values(pool.loops.vainWaits)); !slices.Equal(waits, []int{2}) {
		t.Errorf("got %v, want two pages under one name", pool.loops.vainWaits)
	}
}
