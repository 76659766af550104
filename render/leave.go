package render

import (
	"context"
	"maps"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/storage"
)

// A tab's process grows with the pages that it has shown, so it is replaced after a number of them, or sooner if its
// heap is large.
const (
	mostPagesPerTab = 400
	largestHeap     = 256 << 20
	heapCheckEvery  = 10
)

// farewell is the answer of the agent's leave command.
type farewell struct {
	// Storage is set if the page used storage that belongs to the shared state.
	Storage      *WebStorage `json:"storage"`
	WroteCookies bool        `json:"wroteCookies"`
}

// leave stops the page, passes its changes to the shared state, and undoes what else it stored. If all of that is sure
// to have worked, the tab becomes reusable.
func (l *load) leave(ctx context.Context) {
	t, w := l.tab, l.watch
	t.pages++
	after := &Snapshot{Storage: map[string]WebStorage{}}
	cleared := map[string]bool{}
	w.mu.Lock()
	// A document that has been replaced or removed cannot say what it stored.
	shared := w.documents > 1 || w.framed
	// A browser that was already running may have let the page open windows, which close with the tab.
	strayWindows := w.popups && isAddress(l.opts.Chrome)
	// Clearing an origin leaves its storage buckets.
	clean := w.document.isHTML() && !strayWindows && !l.openedBucket
	origins := slices.Collect(maps.Keys(w.origins))
	w.mu.Unlock()

	t.wroteCookies = shared
	for _, r := range t.frameRealms() {
		var answer farewell
		var saved *WebStorage
		if items, kept := t.snapshot.Storage[r.origin]; kept {
			saved = &items
		}
		if r.call(ctx, &answer, "leave", r.origin, saved, shared) != nil {
			continue
		}
		cleared[r.origin] = true
		t.wroteCookies = t.wroteCookies || answer.WroteCookies
		if _, taken := after.Storage[r.origin]; answer.Storage != nil && !taken {
			after.Storage[r.origin] = *answer.Storage
		}
	}

	if t.wroteCookies {
		if cookies, err := t.readCookies(ctx); err == nil {
			after.Cookies = cookies
		}
	}
	if after.Cookies != nil || len(after.Storage) > 0 {
		t.pool.state.Merge(t.snapshot, after)
	}

	b := &batch{ctx: ctx, session: t.target}
	for _, origin := range origins {
		clean = clean && cleared[origin]
		if l.storedData || shared {
			run(b, storage.ClearDataForOrigin, storage.ClearDataForOriginParams{Origin: origin, StorageTypes: "indexeddb,cache_storage,file_systems"})
		}
	}
	if l.displayed {
		clean = clean && t.display(ctx, false) == nil
	}
	if t.pages%heapCheckEvery == 0 {
		heap := run(b, runtime.GetHeapUsage, cdp.Empty{})
		clean = clean && heap.TotalSize+heap.EmbedderHeapUsedSize+heap.BackingStorageSize < largestHeap
	}
	t.reusable = clean && b.err == nil && t.pages < mostPagesPerTab
}
