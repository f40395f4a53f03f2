package sessions

import "testing"

// SetCheckpointEvery lets a small session have many checkpoints, until the test ends.
func SetCheckpointEvery(t *testing.T, events int) {
	old := checkpointEvery
	checkpointEvery = events
	t.Cleanup(func() { checkpointEvery = old })
}
