package web

import (
	"fmt"

	"github.com/hookledger/hookledger/projector/sessions"
)

func first[T any](list []T, n int) []T { return list[:min(len(list), n)] }

// listed is some items of a list, and the number of the others.
type listed[T any] struct {
	Items []T
	More  int
}

func earliest[T any](all []T, n int) listed[T] { return listed[T]{first(all, n), max(len(all)-n, 0)} }

func latest[T any](all []T, n int) listed[T] {
	more := max(len(all)-n, 0)
	return listed[T]{all[more:], more}
}

// A pager leads through a list. A link is empty where there is nothing more.
type pager struct {
	Label            string
	Previous, Next   string
	Backward, Onward string // the links' words
}

// paged returns the part of a list that the request's "from" asks for.
func paged[T any](r *request, list []T, usual int) ([]T, pager) {
	from := min(r.number("from"), max(len(list)-1, 0))
	to := min(from+r.room(usual), len(list))
	p := r.newPager(from, to, len(list), usual)
	p.Label = fmt.Sprintf("%s–%s of %s", grouped(from+1), grouped(to), grouped(len(list)))
	return list[from:to], p
}

// window returns the part of a list to read for [windowed], which is one row more than is shown.
func (r *request) window(usual int) sessions.Page {
	return sessions.Page{Offset: r.number("from"), Limit: r.room(usual) + 1}
}

// windowed is [paged] for a list of which only the window was read.
func windowed[T any](r *request, window []T, usual int) ([]T, pager) {
	from, shown := r.number("from"), first(window, r.room(usual))
	return shown, r.newPager(from, from+len(shown), from+len(window), usual)
}

// newPager leads away from the rows from one up to another, in a list that has at least length.
func (r *request) newPager(from, to, length, usual int) pager {
	p := pager{Backward: "Previous", Onward: "Next"}
	if from > 0 {
		p.Previous = r.here("from", max(from-r.room(usual), 0))
	}
	if to < length {
		p.Next = r.here("from", to)
	}
	return p
}
