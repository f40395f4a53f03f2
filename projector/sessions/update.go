package sessions

import (
	"database/sql"
	"errors"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"
)

// An update brings one session up to date. It takes the session's last blocks
// apart, as many as the new facts reach back into, and folds them again.
type update struct {
	*writer
	agent   string
	session int64 // its row
	isNew   bool
	old     Session // as it is stored

	stored block            // the last, as it was
	from   block            // the earliest that is taken apart
	facts  []*fact          // from there on
	byKey  map[string]int   // the places of those facts, until they are sorted
	older  map[string]*fact // new facts that replace one in an earlier block
	dirty  bool
}

func (w *writer) update(ref sessionRef, arrived []*fact) error {
	u := update{writer: w, agent: ref.agent, byKey: make(map[string]int, len(arrived))}
	if err := u.open(ref); err != nil {
		return err
	}
	if err := u.admit(arrived); err != nil || !u.dirty {
		return err
	}
	start, err := u.reachBack()
	if err != nil {
		return err
	}
	start.Session.Agent, start.Session.ID = ref.agent, ref.id
	return u.refold(start)
}

// open finds or makes the session's row, and takes its last block apart.
func (u *update) open(ref sessionRef) error {
	err := u.queryRow(`SELECT id, summary FROM sessions WHERE session_id = ? AND agent = ?`, ref.id, ref.agent).
		Scan(&u.session, summary{&u.old})
	u.isNew = errors.Is(err, sql.ErrNoRows)
	if u.isNew {
		err = u.queryRow(`SELECT coalesce(max(id), 0) + 1 FROM sessions`).Scan(&u.session)
		u.from.id = firstBlock(u.session)
		return err
	} else if err != nil {
		return err
	}
	u.from, err = scanBlock(u.queryRow(selectBlock+`< ? ORDER BY block DESC LIMIT 1`, firstBlock(u.session+1)))
	u.stored, u.facts = u.from, slices.Clone(u.from.facts)
	for i, f := range u.facts {
		u.byKey[f.key] = i
	}
	return err
}

// earlier is how many blocks come before those that are taken apart.
func (u *update) earlier() int64 { return u.from.id - firstBlock(u.session) }

// lastBlock is the highest id that the session's blocks can have.
func (u *update) lastBlock() int64 { return firstBlock(u.session+1) - 1 }

// admit takes each fact that is the best of its key so far.
func (u *update) admit(arrived []*fact) error {
	stored, err := u.storedRanks(arrived)
	for _, f := range arrived {
		if i, ok := u.byKey[f.key]; ok {
			if f.rank > u.facts[i].rank {
				u.facts[i], u.dirty = f, true
			}
			continue
		}
		if rank, ok := stored[keyHash(f)]; ok && f.rank <= rank {
			continue
		} else if ok {
			if u.older == nil {
				u.older = map[string]*fact{}
			}
			u.older[f.key] = f
		}
		u.byKey[f.key] = len(u.facts)
		u.facts = append(u.facts, f)
		u.dirty = true
	}
	return err
}

// keyHash is enough to tell the keys of one session apart.
func keyHash(f *fact) int64 { return int64(xxhash.Sum64String(f.key)) }

// storedRanks looks facts up in the earlier blocks, by keyHash.
func (u *update) storedRanks(facts []*fact) (ranks map[int64]int64, err error) {
	if u.earlier() == 0 {
		return nil, nil
	}
	list := []byte{'['}
	for _, f := range facts {
		list = append(strconv.AppendInt(list, keyHash(f), 10), ',')
	}
	list[len(list)-1] = ']'
	ranks = map[int64]int64{}
	return ranks, u.each(func(rows *sql.Rows) error {
		var key, rank int64
		err := rows.Scan(&key, &rank)
		ranks[key] = rank
		return err
	}, `SELECT k.key, k.rank FROM json_each(?) j CROSS JOIN keys k ON k.session = ? AND k.key = j.value`, string(list), u.session)
}

// reachBack takes more blocks apart until the facts, in order, can follow the
// blocks that are left. It returns the state from which they follow.
func (u *update) reachBack() (state, error) {
	for stride := int64(1); ; stride *= 2 {
		start, err := u.from.start()
		if err != nil {
			return start, err
		}
		follow := sortFacts(u.facts, start.Places)
		if follow && len(u.older) == 0 || u.earlier() == 0 {
			return start, nil
		}
		end := u.from.id
		err = u.each(func(rows *sql.Rows) (err error) {
			u.from, err = scanBlock(rows)
			for _, f := range u.from.facts {
				if u.older[f.key] == nil {
					u.facts = append(u.facts, f)
				}
				delete(u.older, f.key)
			}
			return err
		}, selectBlock+`BETWEEN ? AND ? ORDER BY block DESC`, end-min(stride, u.earlier()), end-1)
		if err == nil && u.from.id == end {
			err = errMissingBlock
		}
		if err != nil {
			return start, err
		}
	}
}
