package render

// routine is what a stream says on every page, as a chat that greets or a counter that ticks, which may be nothing.
// Once a page has had that, there is nothing more to wait for.
type routine struct {
	pages int
	// received and notable count, by shape, the pages on which it was. notable has no zeros.
	received, notable map[shape]int
	// broken is set once a page's exchange has been irregular, or there are too many shapes.
	broken bool
}

// learn takes the exchange of one page.
func (r *routine) learn(x *exchange) {
	if r.broken = r.broken || x.irregular || len(r.received) > mostShapes; r.broken {
		return
	}
	if r.pages++; r.pages == 1 {
		r.received, r.notable = map[shape]int{}, map[shape]int{}
	}
	for s := range x.received {
		r.received[s]++
		if x.notable[s] {
			r.notable[s]++
		}
	}
}

// isDue tells whether a page has yet to get a message that is notable on most pages.
func (r *routine) isDue(x *exchange) bool {
	if r.broken || x.irregular {
		return false
	}
	for s, pages := range r.notable {
		if pages*2 > r.pages && x.received[s].IsZero() {
			return true
		}
	}
	return false
}

// isDone tells whether a page has had every message that was notable on any other, and none of its own. r may be nil.
func (r *routine) isDone(x *exchange) bool {
	if r == nil || r.pages < lessons || r.broken || x.irregular {
		return false
	}
	for s := range x.received {
		if r.received[s] == 0 {
			return false
		}
	}
	for s := range r.notable {
		if x.received[s].IsZero() {
			return false
		}
	}
	return true
}
