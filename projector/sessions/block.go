package sessions

// A block ends at whichever of these it reaches first. Where blocks end has no
// effect on any answer.
var (
	blockFacts = 256
	blockBytes = 256 << 10
)

// blockBits of a block's id count within its session. SQL spells it out as 24.
const blockBits = 24

func firstBlock(session int64) int64 { return session << blockBits }

// ofSession is the condition that a block is of the session in the row s.
const ofSession = `block BETWEEN s.id << 24 AND (s.id + 1 << 24) - 1`

// A block is a run of a session's facts, as stored.
type block struct {
	id    int64
	state string // of the fold before the first fact; empty at the session's start
	facts []*fact
}

func scanBlock(row scanner) (b block, err error) {
	var facts string
	if err := row.Scan(&b.id, &b.state, &facts); err != nil {
		return b, err
	}
	b.facts, err = decodeFacts(facts)
	return b, err
}

const selectBlock = `SELECT block, state, facts FROM facts WHERE block `

// start returns the fold's state at the start of the block.
func (b *block) start() (s state, err error) {
	if b.state != "" {
		err = decode(b.state, &s)
	}
	return s, err
}

// blockFindings are what one block adds to the tables.
type blockFindings struct {
	works     []work
	places    map[tallyKey]int // in works
	files     map[fileKey]fileUse
	subagents map[string]bool
	reach     int // the first step that it adds or changes
	// only, if set, is the milliseconds outside which no work is tallied.
	only *window
}

func newBlockFindings() *blockFindings {
	return &blockFindings{places: map[tallyKey]int{}, files: map[fileKey]fileUse{}, subagents: map[string]bool{}}
}

func (b *blockFindings) reset(firstStep int) {
	b.works, b.reach = b.works[:0], firstStep
	clear(b.places)
	b.forgetNames()
}

func (b *blockFindings) forgetNames() {
	clear(b.files)
	clear(b.subagents)
}

// tally returns a pointer that is good until the next call.
func (b *blockFindings) tally(o occasion) *tally {
	if b.only != nil && !b.only.has(o.time) {
		return new(tally)
	}
	key := tallyKey{slotOf(o.time), o.model, o.tool}
	i, ok := b.places[key]
	if !ok {
		i = len(b.works)
		b.places[key] = i
		b.works = append(b.works, work{tallyKey: key})
	}
	return &b.works[i].tally
}

// useFiles adds to the counts of a call's files, or takes from them.
func (b *blockFindings) useFiles(c *call, n int64) {
	for _, key := range c.Files {
		use := b.files[key]
		if c.Writes {
			use.changes += n
		} else {
			use.reads += n
		}
		b.files[key] = use
	}
}
