package transcript

// BeginKeepingKeys is Begin for a kind of prompt that earlier releases passed over.
// They stored what follows it as part of the turn before, so its events keep that
// turn in their keys, and importing them again adds nothing.
func (t *Thread) BeginKeepingKeys(turn string) {
	t.Settle()
	if t.KeyTurnID == nil {
		previous := t.TurnID
		t.KeyTurnID = &previous
	}
	t.TurnID, t.Open = turn, true
}
