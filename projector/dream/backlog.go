package dream

// A Backlog counts turns.
type Backlog struct {
	// Waiting have yet to be read. SetAside were given up, as the model kept failing on them alone.
	Waiting, SetAside int
}

// Backlog returns the counts as of the last sync.
func (g *Guard) Backlog() (Backlog, error) {
	var q queue
	err := load(g.home, queueFile, &q)
	b := Backlog{SetAside: q.SetAside}
	for _, s := range q.Sessions {
		b.Waiting += len(s.Turns)
	}
	return b, err
}
