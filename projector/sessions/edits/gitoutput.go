package edits

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
)

// GitOutput is what a shell command's output says of commits.
type GitOutput struct {
	// Summaries are the lines such as "[main 1a2b3c4] Subject", by which git announces a new commit.
	Summaries []Commit
	// Listed are the first few hashes that begin a line, as in the output of git log.
	Listed []Commit
	Merges int
	// Refused says that git declined to commit, whatever the script's exit status.
	Refused bool
	// HasChanges says that it has the lines that follow a summary, as when tail has cut that off.
	HasChanges bool `json:",omitempty"`
	// Printed says that it is not empty.
	Printed bool `json:",omitempty"`
}

// MinHash is the length of the shortest hash that git prints unless told otherwise.
const MinHash = 7

// ReadGitOutput reads the output of a script that has Attempts.
func ReadGitOutput(output string) (o GitOutput) {
	const maxSummaries, maxListed = 200, 8
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		o.Printed = o.Printed || line != ""
		if summary, isOne := readSummary(line); isOne && len(o.Summaries) < maxSummaries {
			o.Summaries = append(o.Summaries, summary)
			continue
		}
		if listed, isOne := readListed(line); isOne && len(o.Listed) < maxListed {
			o.Listed = append(o.Listed, listed)
			continue
		}
		if strings.HasPrefix(line, "Merge made by") {
			o.Merges++
		}
		o.Refused = o.Refused || isRefusal(line)
		o.HasChanges = o.HasChanges || describesChanges(line)
	}
	return o
}

func readSummary(line string) (c Commit, isOne bool) {
	line = strings.TrimPrefix(line, "Output: ") // a label that some hosts put before the first line
	if !strings.HasPrefix(line, "[") {
		return c, false
	}
	inBrackets, subject, _ := strings.Cut(line[1:], "]")
	words := strings.Fields(inBrackets)
	if len(words) < 2 || !IsHash(words[len(words)-1]) {
		return c, false
	}
	c = newCommit(words[len(words)-1], subject)
	isDetached := slices.Contains(words, "HEAD")
	if !isDetached {
		c.Branch = strings.Clone(words[0])
	}
	return c, true
}

func readListed(line string) (c Commit, isOne bool) {
	line = strings.TrimPrefix(strings.TrimPrefix(line, "Output: "), "* ")
	hash, subject, _ := strings.Cut(strings.TrimPrefix(line, "commit "), " ")
	if !IsHash(hash) {
		return c, false
	}
	if strings.HasPrefix(subject, "(HEAD") {
		_, subject, _ = strings.Cut(subject, ")")
	}
	return newCommit(hash, subject), true
}

// newCommit copies its texts, which would keep the whole output in memory.
func newCommit(hash, subject string) Commit {
	return Commit{Hash: strings.Clone(hash), Subject: strings.Clone(textx.Head(strings.TrimSpace(subject), maxSubject))}
}

func describesChanges(line string) bool {
	line = strings.TrimLeft(line, "0123456789 ")
	starts := []string{"file changed", "files changed", "create mode ", "delete mode ", "mode change ", "rename "}
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(line, start) })
}

func isRefusal(line string) bool {
	for _, start := range [...]string{
		"nothing to commit", "nothing added to commit", "no changes added to commit", "Aborting commit", "Author identity unknown",
		"Already up", "CONFLICT", "fatal:", "error: pathspec", "error: could not", "error: Committing", "error: gpg", "husky - ",
	} {
		if strings.HasPrefix(line, start) {
			return true
		}
	}
	return false
}

// IsHash reports whether a word may be a commit's hash, whole or as git shortens it.
func IsHash(word string) bool {
	const longest = 64
	return MinHash <= len(word) && len(word) <= longest && strings.Trim(word, "0123456789abcdef") == ""
}

// SwitchedTo returns the branches that a command's output says it changed to.
func SwitchedTo(output string) (branches []string) {
	for {
		_, rest, found := strings.Cut(output, "Switched to ")
		if !found {
			return branches
		}
		var line string
		line, output, _ = strings.Cut(rest, "\n")
		_, quoted, namesBranch := strings.Cut(line, "branch '")
		if namesBranch {
			branches = append(branches, strings.Clone(strings.TrimRight(quoted, "'\r")))
		}
	}
}
