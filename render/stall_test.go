//go:build unix

package render

import (
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

func TestClosingAFloodedTabHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pool := newPool(t, s, oneTab)
	c, err := pool.browser(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	flooded, err := openTab(t.Context(), pool, c, false)
	if err != nil {
		t.Fatal(err)
	}
	// A slow listener lets the events pile up, as a busy machine does.
	begun := make(chan struct{})
	begin := sync.OnceFunc(func() { close(begun) })
	err = chromedp.Listen(flooded.ctx, func(event any) {
		if _, logged := event.(*runtime.EventConsoleAPICalled); logged {
			begin()
			time.Sleep(500 * time.Microsecond)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	later(flooded, runtime.Evaluate, runtime.EvaluateParams{Expression: `for (let i = 0; i < 3000; i++) console.log(i)`})
	<-begun
	time.Sleep(200 * time.Millisecond)
	flooded.close()

	wantWords(t, mustRender(t, pool, s.page(script(`show("next")`))), "next")
	if c.ctx.Err() != nil {
		t.Error("the browser had to be replaced")
	}
}

func TestBrowserThatStopsAnsweringIsReplaced(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pool := newPool(t, s, oneTab)
	frozen, err := pool.browser(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	frozen.patience = 200 * time.Millisecond
	for _, id := range processes(t, pool, "browser") {
		if err := syscall.Kill(id, syscall.SIGSTOP); err != nil {
			t.Fatal(err)
		}
	}
	wantWords(t, mustRender(t, pool, s.page(script(`show("next")`))), "next")
}
