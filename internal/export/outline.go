package export

import (
	"cmp"
	"slices"
	"strings"
)

// An outlinedSession is a session as the Markdown of a digest lists it.
type outlinedSession struct {
	*DigestSession
	// runs counts the sessions that it stands for.
	runs int
	// shown are the requests that there is room for, in order.
	shown []Request
}

// outline shares the room for requests among sessions. Each first gets its main one, and
// the others follow by size. With fold, the last of those that repeat each other stands for them all.
func outline(all []*DigestSession, room int, fold bool) []*outlinedSession {
	type candidate struct {
		session *outlinedSession
		request Request
	}
	var mains, others []candidate
	sessions := withoutRepeats(all, fold)
	for _, s := range sessions {
		main := mainRequest(s.Requests)
		for i, request := range s.Requests {
			if i == main {
				mains = append(mains, candidate{s, request})
			} else {
				others = append(others, candidate{s, request})
			}
		}
	}
	largerFirst := func(a, b candidate) int { return cmp.Compare(b.request.ToolCalls, a.request.ToolCalls) }
	slices.SortStableFunc(mains, largerFirst)
	slices.SortStableFunc(others, largerFirst)
	ranked := slices.Concat(mains, others)
	for _, c := range ranked[:min(len(ranked), room)] {
		c.session.shown = append(c.session.shown, c.request)
	}
	for _, s := range sessions {
		slices.SortFunc(s.shown, func(a, b Request) int { return cmp.Compare(a.Turn, b.Turn) })
	}
	return sessions
}

// mainRequest returns the index of the first request that took a fair part of the work. The
// very largest is often one such as "try it the other way", which says little by itself.
func mainRequest(requests []Request) int {
	largest := slices.MaxFunc(requests, func(a, b Request) int { return cmp.Compare(a.ToolCalls, b.ToolCalls) })
	return slices.IndexFunc(requests, func(r Request) bool { return 4*r.ToolCalls >= largest.ToolCalls })
}

// A job is what sessions that repeat each other have in common, as a script's runs do.
type job struct{ agent, user, prompts string }

func jobOf(s *DigestSession) job {
	j := job{agent: s.Agent, user: s.User}
	for _, request := range s.Requests {
		j.prompts += request.Prompt + "\n"
	}
	return j
}

func withoutRepeats(all []*DigestSession, fold bool) (kept []*outlinedSession) {
	last := map[job]*outlinedSession{}
	for _, s := range slices.Backward(all) {
		// A person may well begin each task with the same command.
		mayRepeat := fold && (s.Headless || !strings.HasPrefix(s.Requests[0].Prompt, "/"))
		later := last[jobOf(s)]
		if mayRepeat && later != nil {
			later.runs++
			continue
		}
		last[jobOf(s)] = &outlinedSession{DigestSession: s, runs: 1}
		kept = append(kept, last[jobOf(s)])
	}
	slices.Reverse(kept)
	return kept
}
