package search

import "slices"

// podium keeps the first few of the values that it is offered, in time that grows with their number alone.
type podium[T any] struct {
	size    int
	compare func(a, b T) int
	// values begin with the size best so far, in order, if full is set.
	values []T
	full   bool
}

func newPodium[T any](size int, compare func(a, b T) int) *podium[T] {
	return &podium[T]{size: size, compare: compare}
}

func (p *podium[T]) offer(value T) {
	if p.full && p.compare(value, p.values[p.size-1]) >= 0 {
		return
	}
	p.values = append(p.values, value)
	if len(p.values)/2 >= p.size {
		p.values, p.full = p.best(), true
	}
}

// best returns the first values, in order.
func (p *podium[T]) best() []T {
	slices.SortFunc(p.values, p.compare)
	return p.values[:min(len(p.values), p.size)]
}
