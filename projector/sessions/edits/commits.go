package edits

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/veto"
)

// A Commit is one that a shell command made. Whatever the call does not tell is empty.
type Commit struct {
	Hash    string `json:"hash,omitempty"` // as long as git printed it
	Subject string `json:"subject,omitempty"`
	Branch  string `json:"branch,omitempty"`
	// Action is commit, amend, cherry-pick, revert, merge or rebase.
	Action string `json:"action"`
}

// An Attempt is a git command that may make a commit.
type Attempt struct {
	Action, Subject string
	// NeedsProof says that the command often succeeds without making one.
	NeedsProof bool
	// MayBeSilent says that the script may skip the command, or hide its failure, and still succeed.
	MayBeSilent bool `json:",omitempty"`
	// StatusIgnored says that only the output tells whether it failed, and that it prints something if it did not.
	StatusIgnored bool `json:",omitempty"`
	// Shown says that the script goes on to print HEAD, and prints no hash before.
	Shown bool
}

const maxSubject = 200

// Attempts returns a script's commands that may make a commit.
func Attempts(script string) (attempts []Attempt) {
	if !mayCommit(script) {
		return nil
	}
	var heredoc string // the latest, as in -m "$(cat <<EOF ...)"
	printedHash := false
	veto.EachCommand(script, func(c *veto.Command) {
		switch {
		case c.Program == "cat":
			heredoc = c.Stdout()
		case c.Git == nil:
		case slices.Contains([]string{"log", "show", "rev-parse", "reflog", "rev-list"}, c.Git.Subcommand):
			if c.Git.Has("--show-toplevel", "--abbrev-ref") {
				return
			}
			for i := range attempts {
				attempts[i].Shown = attempts[i].Shown || !printedHash && showsHead(c)
			}
			printedHash = true
		default:
			if attempt, isOne := attemptOf(c, heredoc); isOne {
				attempt.addControlFlow(c, controlFlowAround(script, c.Source))
				attempts = append(attempts, attempt)
			}
		}
	})
	return attempts
}

// mayCommit spares most commands the parser.
func mayCommit(script string) bool {
	has := func(word string) bool { return strings.Contains(script, word) }
	return has("git") && slices.ContainsFunc([]string{"commit", "merge", "cherry-pick", "revert", "rebase", "pull", " ci "}, has)
}

// showsHead reports whether the first hash that a command prints is HEAD's.
func showsHead(c *veto.Command) bool {
	for _, operand := range c.Git.Operands {
		isCountOrFormat := strings.Trim(string(operand), "0123456789") == "" || operand.Contains("%")
		if operand != "HEAD" && !operand.HasSuffix("..HEAD") && !isCountOrFormat {
			return false
		}
	}
	return !c.Git.Has("--all", "--reverse")
}

func attemptOf(c *veto.Command, heredoc string) (a Attempt, isOne bool) {
	git := c.Git
	if git.IsDryRun() || git.Has("--abort", "--quit", "--no-commit", "--squash") && git.Subcommand != "commit" {
		return a, false
	}
	switch git.Subcommand {
	case "commit":
		a = Attempt{Action: "commit", Subject: subjectOf(c, heredoc)}
		if git.Has("--amend") {
			a.Action = "amend"
		}
	case "ci": // the usual alias
		a = Attempt{Action: "commit", NeedsProof: true}
	case "cherry-pick", "revert":
		return Attempt{Action: git.Subcommand}, !git.Has("-n", "--skip")
	case "merge":
		a = Attempt{Action: "merge", Subject: subjectOf(c, heredoc), NeedsProof: !slices.Contains(c.Args, "--no-ff")}
	case "pull":
		a = Attempt{Action: "merge", NeedsProof: true}
	case "rebase":
		a = Attempt{Action: "rebase", NeedsProof: true}
	}
	return a, a.Action != ""
}

func (a *Attempt) addControlFlow(c *veto.Command, flow controlFlow) {
	file, _ := c.StdoutFile()
	isQuiet := c.Git.Has("--quiet") // which still prints why it made no commit
	mayHideOutput := file != "" || flow.piped && !isQuiet
	a.MayBeSilent = flow.conditional || flow.statusIgnored && mayHideOutput
	a.StatusIgnored = flow.statusIgnored && !isQuiet
}

// subjectOf returns the first line of a command's message, if the script spells it out.
func subjectOf(c *veto.Command, heredoc string) string {
	var message string
	if messages := c.Git.Values("--message"); len(messages) > 0 {
		message = messages[0].Text()
	}
	switch file := c.Git.Last("--file"); {
	case message == veto.Dynamic:
		message = heredoc
	case file.Name != "":
		message = cmp.Or(c.Stdin(), heredoc)
	}
	subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	if strings.Contains(subject, veto.Dynamic) {
		return ""
	}
	return strings.Clone(textx.Head(strings.TrimSpace(subject), maxSubject))
}

// Commits returns the commits that a script's attempts made, given what it printed.
func Commits(attempts []Attempt, output GitOutput, succeeded bool) (commits []Commit) {
	summaries := slices.Clone(output.Summaries)
	merges := output.Merges
	for i, a := range attempts {
		isLast := i == len(attempts)-1
		made := a.take(&summaries, attempts[i+1:])
		if len(made) > 0 {
			commits = append(commits, made...)
			continue
		}
		commit := Commit{Action: a.Action, Subject: a.Subject}
		shown := a.findShown(output.Listed, isLast)
		merged := a.Action == "merge" && merges > 0
		listedByName := shown.Hash != "" && a.Subject != ""
		switch {
		case merged:
			merges--
		case a.NeedsProof || output.Refused:
			continue
		case !listedByName && (!succeeded || a.isInDoubt(output)):
			continue
		}
		commit.Hash, commit.Subject = shown.Hash, cmp.Or(commit.Subject, shown.Subject)
		commits = append(commits, commit)
	}
	return commits
}

// isInDoubt reports whether a script that succeeded, and printed no summary, gives no reason to think that the attempt did.
// An empty output says nothing by itself, as some hosts record none.
func (a Attempt) isInDoubt(output GitOutput) bool {
	mayHaveFailed := a.MayBeSilent || a.StatusIgnored && output.Printed
	return mayHaveFailed && !output.HasChanges
}

// take removes and returns the summaries that the attempt printed. One with no
// subject may have printed several, as in a loop or a cherry-pick of a range.
func (a Attempt) take(summaries *[]Commit, later []Attempt) (taken []Commit) {
	*summaries = slices.DeleteFunc(*summaries, func(s Commit) bool {
		hasSubjectOf := func(b Attempt) bool { return b.Subject != "" && strings.Contains(s.Subject, b.Subject) }
		isOwn := hasSubjectOf(a) && len(taken) == 0
		if a.Subject == "" && a.Action != "merge" {
			isOwn = !slices.ContainsFunc(later, hasSubjectOf) && (len(taken) == 0 || len(later) == 0)
		}
		if isOwn {
			s.Action = a.Action
			taken = append(taken, s)
		}
		return isOwn
	})
	return taken
}

// findShown returns the attempt's commit among those that the script listed afterwards.
func (a Attempt) findShown(listed []Commit, isLast bool) Commit {
	if !a.Shown || len(listed) == 0 {
		return Commit{}
	}
	for _, c := range listed {
		if a.Subject != "" && strings.HasSuffix(c.Subject, a.Subject) {
			return c
		}
	}
	if isLast && (a.Subject == "" || listed[0].Subject == "") {
		return listed[0]
	}
	return Commit{}
}
