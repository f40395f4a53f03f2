package sessions

import "testing"

// SetCheckpointEvery lets a small session have many checkpoints, until the test ends.
func SetCheckpointEvery(t *testing.T, events int) {
	old := checkpointEvery
	checkpointEvery = events
	t.Cleanup(func() { checkpointEvery = old })
}

// SetMatchBudget lets a few turns exhaust a search's budget, until the test ends.
func SetMatchBudget(t *testing.T, matches int) {
	old := matchBudget
	matchBudget = matches
	t.Cleanup(func() { matchBudget = old })
}
