package envelope

// fullCopyRank is more than any revision, so that every full copy ranks above every partial one.
const fullCopyRank = maxRevision + 1

// A Version tells apart the copies of one event, which share an idempotency key.
// It decides which of them counts: a full copy wins over a partial one, and then
// the higher revision wins.
type Version struct {
	Revision int64
	Partial  bool
}

// Version returns which copy of its event e is.
func (e *HookEventEnvelope) Version() Version {
	return Version{Revision: e.Revision, Partial: e.Partial}
}

// Rank returns a number that is higher for the copy that wins. For a valid
// envelope it fits in 31 bits. Projections store it, so it must not change.
func (v Version) Rank() int64 {
	if v.Partial {
		return v.Revision
	}
	return fullCopyRank + v.Revision
}

// RankOriginalFirst is Rank for a reader that wants the event as it was first
// recorded: among full copies, the lower revision wins.
func (v Version) RankOriginalFirst() int64 {
	if !v.Partial {
		v.Revision = maxRevision - v.Revision
	}
	return v.Rank()
}

// Supersedes reports whether v wins over other.
func (v Version) Supersedes(other Version) bool { return v.Rank() > other.Rank() }
