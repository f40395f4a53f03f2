package jsonl

import (
	"cmp"
	"io"
	"math"
	"slices"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// maxHeldBytes is how many bytes of lines an orderer holds at once. A larger session
// is read more than once.
const maxHeldBytes = 16 << 20

// An orderer reads sessions in their true order, with one line for each key.
// It keeps its buffers from one session to the next.
type orderer struct {
	ledger *Ledger
	query  *Query

	heads   store.HeadReader
	records []record
	byKey   map[store.IndexKey]int
	held    []byte
}

// A record is a line that is so far the best one of its key.
type record struct {
	line   int64
	size   int
	heldAt int // where its text is in held
	stream int // stands for its origin and via, within which seq gives the order
	seq    int64
	time   int64
	rank   int64
	picked bool
}

// rankOf orders the records of one key. A tombstone hides every copy of its event.
func rankOf(h *store.Head, original bool) int64 {
	switch {
	case h.Purged:
		return math.MaxInt64
	case original:
		return h.RankOriginalFirst()
	}
	return h.Rank()
}

func (o *orderer) read(ref store.Ref, visit lineVisitor) error {
	s, err := o.ledger.snapshot(ref)
	if err != nil {
		return err
	}
	defer s.close()
	allHeld, err := o.collect(s)
	if err != nil {
		return err
	}
	for left := o.sorted(); len(left) > 0; {
		next := left
		if !allHeld {
			next, err = o.hold(s, left)
			if err != nil {
				return err
			}
		}
		var r *record
		damaged := func(err error) { o.ledger.damaged(s.problemAt(r.line, err)) }
		for i := range next {
			r = &next[i]
			if err := visit(o.held[r.heldAt:r.heldAt+r.size], damaged); err != nil {
				return err
			}
		}
		left = left[len(next):]
	}
	return nil
}

// collect finds the best line of each key, and holds them all if they fit.
func (o *orderer) collect(s *snapshot) (allHeld bool, err error) {
	o.records, o.held = o.records[:0], o.held[:0]
	o.byKey = map[store.IndexKey]int{}
	allHeld = true
	var streams [][2]string
	err = s.scan(store.Position{}, func(ln *line) error {
		h, err := o.heads.Read(ln.Text)
		if err != nil {
			o.ledger.damaged(ln.damage(err))
			return nil
		}
		r := record{
			line: ln.number, size: len(ln.Text), heldAt: len(o.held),
			seq: h.Seq, time: h.Time.UnixMilli(), rank: rankOf(&h, o.query.Original),
		}
		stream := [2]string{h.Origin, h.Via}
		r.stream = slices.Index(streams, stream)
		if r.stream < 0 {
			r.stream = len(streams)
			streams = append(streams, stream)
		}
		headMatches := o.query.matchesHead(h.Kind, h.Time) && o.query.matchesSource(h.Origin, h.Via)
		r.picked = !h.Purged && headMatches && o.inProject(ln.Text)
		allHeld = allHeld && len(o.held) < maxHeldBytes
		if allHeld && r.picked {
			o.held = append(append(o.held, ln.Text...), '\n')
		}
		if i, seen := o.byKey[h.Key]; !seen {
			o.byKey[h.Key] = len(o.records)
			o.records = append(o.records, r)
		} else if r.rank > o.records[i].rank {
			o.records[i] = r
		}
		return nil
	})
	return allHeld, o.ledger.skipUnreadable(err)
}

func (o *orderer) inProject(text []byte) bool {
	if o.query.Project == "" {
		return true
	}
	if o.query.ProjectOf != nil {
		var head envelope.HookEventEnvelope
		_, err := store.ReadHead(text, &head, false)
		return err == nil && o.query.ProjectOf(&head) == o.query.Project
	}
	for name, value := range rawjson.Members(string(text)) {
		if name == "project" {
			return value[0] == '"' && rawjson.Unquote(value) == o.query.Project
		}
	}
	return false
}

// sorted returns the picked records: each stream in order of seq, and the
// streams merged by time.
func (o *orderer) sorted() []record {
	bySeq := func(a, b record) int { return cmp.Or(cmp.Compare(a.stream, b.stream), cmp.Compare(a.seq, b.seq)) }
	if !slices.IsSortedFunc(o.records, bySeq) {
		slices.SortStableFunc(o.records, bySeq)
	}
	if n := len(o.records); n > 0 && o.records[0].stream != o.records[n-1].stream {
		// Once no stream's clock runs backwards, a stable sort by time is the merge.
		for i := 1; i < n; i++ {
			if r, before := &o.records[i], &o.records[i-1]; r.stream == before.stream {
				r.time = max(r.time, before.time)
			}
		}
		slices.SortStableFunc(o.records, func(a, b record) int { return cmp.Compare(a.time, b.time) })
	}
	return slices.DeleteFunc(o.records, func(r record) bool { return !r.picked })
}

// hold reads the text of as many of the first records as fit, and returns them.
func (o *orderer) hold(s *snapshot, records []record) ([]record, error) {
	wanted, first, bytes := map[int64]*record{}, records[0].line, 0
	for i := 0; i < len(records) && bytes < maxHeldBytes; i++ {
		r := &records[i]
		wanted[r.line] = r
		first = min(first, r.line)
		bytes += r.size
	}
	records, o.held = records[:len(wanted)], o.held[:0]
	err := s.scan(store.Position{Line: first}, func(ln *line) error {
		if r := wanted[ln.number]; r != nil {
			r.heldAt = len(o.held)
			o.held = append(append(o.held, ln.Text...), '\n')
			delete(wanted, ln.number)
			if len(wanted) == 0 {
				return errStop
			}
		}
		return nil
	})
	if len(wanted) > 0 {
		return nil, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	return records, nil // collect has reported any damage on the way
}

func (s *snapshot) problemAt(number int64, err error) Problem {
	i := slices.IndexFunc(s.segments, func(g segment) bool { return g.live() || number < g.End })
	return (&line{number: number, segment: &s.segments[max(i, 0)]}).damage(err)
}
