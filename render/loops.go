package render

import (
	"maps"
	"slices"
	"sync"
)

// mostLoops bounds the loops that are remembered for a site.
const mostLoops = 256

// loops remembers which of a site's slow timers go round and round and bring no text, as those of a carousel or a
// heartbeat do. What that means for a later page depends on what the loop does there: see agent/loops.js.
type loops struct {
	mu sync.Mutex
	// pages counts, by name, those on which a loop brought nothing. It is negative once one has gained text.
	pages map[string]int
	// vainWaits counts, by a poll's code, the pages that still said that they were loading when they settled.
	vainWaits map[string]int
}

func newLoops() *loops {
	return &loops{pages: map[string]int{}, vainWaits: map[string]int{}}
}

// learn takes the report of a page that has settled.
func (l *loops) learn(last report) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.pages) >= mostLoops {
		// A poll for something of the page's own has another name on each page.
		maps.DeleteFunc(l.pages, func(_ string, pages int) bool { return pages == 1 })
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(last.Loops))) {
		switch pages, known := l.pages[name]; {
		case pages < 0, !known && len(l.pages) >= mostLoops:
		case last.Gained:
			l.pages[name] = -1
		default:
			l.pages[name]++
		}
	}
	if last.AwaitedPoll != "" {
		l.vainWaits[last.AwaitedPoll]++
	}
}

// idle returns the names of the loops that have brought enough pages nothing, and none anything.
func (l *loops) idle() (names []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for name, pages := range l.pages {
		if pages >= lessons {
			names = append(names, name)
		}
	}
	return names
}

// isWorthAwaiting tells whether a page that says that it is loading should give a poll real time.
func (l *loops) isWorthAwaiting(code string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.vainWaits[code] < mostFullWaits
}
