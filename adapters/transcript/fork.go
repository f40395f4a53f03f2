package transcript

// Replay says whether the records from here on repeat what another thread has
// said, as the start of a fork does. Their events are marked, and are not stored.
// It may be called for every record.
func (t *Thread) Replay(replayed bool) {
	if t.Replayed != replayed {
		t.Settle() // what is held back belongs to the part that ends here
		t.Replayed = replayed
	}
}
