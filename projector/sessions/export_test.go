package sessions

// SetBlockSize lets a small session span many blocks, until the test ends.
func SetBlockSize(t cleaner, facts int) { set(t, &blockFacts, facts) }

// SetRecentSize lets a few sessions fill every layer of the rollups, until the test ends.
func SetRecentSize(t cleaner, bytes int) { set(t, &recentBytes, bytes) }

type cleaner interface{ Cleanup(func()) }

func set(t cleaner, setting *int, value int) {
	old := *setting
	*setting = value
	t.Cleanup(func() { *setting = old })
}
