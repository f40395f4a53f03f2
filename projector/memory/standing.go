package memory

// What the user adds or accepts keeps its type when the rules change, as the event records it.
// Older events have no type, so it is inferred, and Fact then only means that the wording gives
// no sign. Such a memory may have been an instruction, and so goes on being told to every session.

// untypedReason marks the user's memory.add if it has no type.
const untypedReason = "untyped"

// Standing reports whether the memory needs no word in common with a prompt.
func (m *Memory) Standing() bool { return m.Type.Standing() || m.Type == Fact && m.typeIsGuessed }

// takeAcceptedType gives a memory that the rules found the type with which it was accepted.
func (m *Memory) takeAcceptedType(accept *record) {
	switch {
	case m.By != ByRules || m.ID != accept.id:
	case accept.typ == "":
		m.typeIsGuessed = true
	default:
		m.Type = accept.typ
	}
}

// inheritGuess keeps a memory standing through an edit of its words alone.
func (m *Memory) inheritGuess(edited *Memory) {
	if m != edited && m.Type == edited.Type {
		m.typeIsGuessed = edited.typeIsGuessed
	}
}
