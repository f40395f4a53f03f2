package hermes

import "slices"

// A compression keeps a conversation's first messages and its last, with a summary
// between them, and stores them all again. A branch stores the whole again. Only their
// content shows these copies, as most versions give them new times.

// maxHead is more messages than a compression keeps before its summary.
const maxHead = 8

// headLength returns how many messages come before a summary at the start of a session, or -1 if there is none.
func headLength(messages []message) int {
	return slices.IndexFunc(messages[:min(len(messages), maxHead+1)], func(m message) bool { return m.isSummary })
}

// markInherited marks the messages at the start of a session that are its parent's.
func markInherited(parent, messages []message) {
	head := max(headLength(messages), 0)
	markCopied(messages[:head])
	markRepeats(parent, messages[head:])
}

// markCompactionCopies marks what a compaction has stored again within one session.
func markCompactionCopies(messages []message) {
	for i, m := range messages {
		if !m.isSummary {
			continue
		}
		earlier := messages[:i]
		for head := min(maxHead, i/2); head > 0; head-- {
			if slices.EqualFunc(messages[:head], messages[i-head:i], sameMessage) {
				markCopied(messages[i-head : i])
				earlier = messages[:i-head]
				break
			}
		}
		markRepeats(earlier, messages[i+1:])
	}
}

func sameMessage(a, b message) bool { return a.fingerprint == b.fingerprint }

func markCopied(messages []message) {
	for i := range messages {
		messages[i].copied = true
	}
}

// markRepeats marks the leading messages that repeat a stretch of earlier ones.
func markRepeats(earlier, messages []message) {
	for i := range repeatedLength(earlier, messages) {
		m := &messages[i]
		isNewSummary := m.isSummary && !slices.ContainsFunc(earlier, func(other message) bool { return sameMessage(*m, other) })
		m.copied = !isNewSummary
	}
}

// repeatedLength returns how many leading messages repeat a stretch of earlier ones.
// A single one counts only if it was the last, since people say "continue" many times.
func repeatedLength(earlier, messages []message) int {
	before, _ := conversation(earlier)
	after, indexes := conversation(messages)
	longest := 0
	for start := range before {
		n, reachesEnd := commonStart(before[start:], after)
		if n > 1 || reachesEnd {
			longest = max(longest, n)
		}
	}
	if longest == 0 {
		return 0
	}
	return indexes[longest-1] + 1
}

// commonStart returns how many of the copy's messages follow the original. Once they do, either
// may have one that the other lacks: a gateway logs what it sends, and drops what failed.
func commonStart(original, copied []uint64) (length int, reachesEnd bool) {
	i, j := 0, 0
	matches := func(i, j int) bool { return i < len(original) && j < len(copied) && original[i] == copied[j] }
	for {
		switch {
		case matches(i, j):
			i, j = i+1, j+1
		case j > 1 && matches(i, j+1) && matches(i+1, j+2):
			j++
		case j > 1 && matches(i+1, j) && matches(i+2, j+1):
			i++
		default:
			return j, i == len(original)
		}
	}
}

// conversation returns the fingerprints and indexes of the messages, but for Hermes's
// own summaries and notices, which it adds and drops as it copies.
func conversation(messages []message) (fingerprints []uint64, indexes []int) {
	for i, m := range messages {
		isSetup := m.role == "session_meta" || m.role == "system"
		if !m.isSummary && !m.isNotice && !isSetup {
			fingerprints = append(fingerprints, m.fingerprint)
			indexes = append(indexes, i)
		}
	}
	return fingerprints, indexes
}
