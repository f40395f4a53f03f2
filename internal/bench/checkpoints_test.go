package bench

import (
	"encoding/json"
	"flag"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector/sessions"
)

var checkpointsPath = flag.String("checkpoints", "", "the `path` of a repository with the branch entire/checkpoints/v1, for BenchmarkCheckpoints")

// BenchmarkCheckpoints scores blame and sessions --commit on a repository that was written with
// Entire (https://github.com/entireio/cli). That tool keeps transcripts on a branch, and gives a
// commit a trailer that leads to the sessions which it saw at work:
//
//	go test ./internal/bench -run '^$' -bench Checkpoints -checkpoints /path/to/repository
func BenchmarkCheckpoints(b *testing.B) {
	if *checkpointsPath == "" {
		b.Skip("it needs -checkpoints")
	}
	r := &checkpointed{B: b, m: testenv.New(b)}
	name := strings.TrimSuffix(filepath.Base(*checkpointsPath), ".git")
	r.m.Git(".", "clone", "-q", "--shared", "--no-checkout", *checkpointsPath, name)
	r.clone, r.m.Dir = name, filepath.Join(r.m.UserHome, name)
	r.checkOut()
	r.readCommits(r.importTranscripts())
	b.ReportMetric(0, "ns/op")
	r.scoreBlame()
	r.scoreCommits()
}

const checkpointsBranch = "origin/entire/checkpoints/v1"

// A checkpointed is a clone of such a repository.
type checkpointed struct {
	*testing.B
	m        *testenv.Machine
	clone    string
	imported map[string]bool // by session id
	commits  map[string]linkedCommit
	written  map[writtenLine]bool
}

// A writtenLine is one that a session's transcript gives to a tool, for a file of some name.
type writtenLine struct{ session, file, text string }

type linkedCommit struct {
	committedAt int64
	sessions    []string
}

func (r *checkpointed) git(args ...string) string { return r.m.Git(r.clone, args...) }

// checkOut passes over the large files that a partial copy of a repository lacks.
func (r *checkpointed) checkOut() {
	r.git("read-tree", "HEAD")
	cmd := exec.Command("git", "checkout-index", "--all")
	cmd.Dir, cmd.Env = r.m.Dir, r.m.Env
	if out := r.m.Wait(cmd); out.Status != 0 {
		r.Log(out.Stderr)
	}
}

var (
	// An id may have a date before it.
	sessionOfFolder   = regexp.MustCompile(`(?m)^[^:]+:(\w\w/\w+)(\S*)/metadata\.json:\s*"session_id": "[^"]*?([0-9a-f-]{36})"`)
	transcriptInTree  = regexp.MustCompile(`(?m) (\d+)\t(\S+)/full\.jsonl$`)
	checkpointTrailer = regexp.MustCompile(`Entire-Checkpoint: (\w+)`)
	blamedCommit      = regexp.MustCompile(`(?m)^([0-9a-f]{40}) \d+ \d+`)
)

// importTranscripts imports each session's longest transcript, and returns the sessions of each checkpoint.
func (r *checkpointed) importTranscripts() map[string][]string {
	sizes := map[string]int{} // by folder
	for _, match := range transcriptInTree.FindAllStringSubmatch(r.git("ls-tree", "-rl", checkpointsBranch), -1) {
		sizes[match[2]], _ = strconv.Atoi(match[1]) // digits
	}
	byCheckpoint, longest := map[string][]string{}, map[string]string{}
	for _, match := range sessionOfFolder.FindAllStringSubmatch(r.git("grep", `"session_id"`, checkpointsBranch, "--", "*metadata.json"), -1) {
		checkpoint, folder, session := strings.ReplaceAll(match[1], "/", ""), match[1]+match[2], match[3]
		byCheckpoint[checkpoint] = append(byCheckpoint[checkpoint], session)
		if sizes[folder] > sizes[longest[session]] {
			longest[session] = folder
		}
	}
	r.written = map[writtenLine]bool{}
	for session, folder := range longest {
		transcript := r.git("show", checkpointsBranch+":"+folder+"/full.jsonl")
		r.m.Write(path.Join("transcripts", session+".jsonl"), transcript)
		r.noteWritten(session, transcript)
	}
	r.m.Try("import", filepath.Join(r.m.UserHome, "transcripts")) // it names damaged files, and takes the rest
	r.imported = map[string]bool{}
	for _, s := range rows[sessions.Session](r.B, r.m.Run("sessions", "--json")) {
		r.imported[s.ID] = true
	}
	return byCheckpoint
}

// noteWritten reads a transcript of Claude Code without the program's help.
func (r *checkpointed) noteWritten(session, transcript string) {
	for line := range strings.Lines(transcript) {
		var record struct {
			Message struct {
				Content []struct{ Input map[string]any }
			}
		}
		_ = json.Unmarshal([]byte(line), &record) // other shapes hold no calls
		for _, block := range record.Message.Content {
			file, _ := block.Input["file_path"].(string)
			for _, argument := range []string{"content", "new_string"} {
				text, _ := block.Input[argument].(string)
				for written := range strings.Lines(text) {
					r.written[writtenLine{session, path.Base(file), strings.TrimSpace(written)}] = true
				}
			}
		}
	}
}

// omits reports whether a trailer has left out the session that a line is blamed on: the
// transcripts of its own sessions are there and never write the line, and that session's does.
func (r *checkpointed) omits(c linkedCommit, file string, line sessions.BlamedLine) bool {
	wrote := func(id string) bool { return r.written[writtenLine{id, path.Base(file), strings.TrimSpace(line.Text)}] }
	mayHaveWritten := func(id string) bool { return !r.imported[id] || wrote(id) }
	return wrote(line.SessionID) && !slices.ContainsFunc(c.sessions, mayHaveWritten)
}

func (r *checkpointed) readCommits(byCheckpoint map[string][]string) {
	r.commits = map[string]linkedCommit{}
	for _, entry := range strings.Split(r.git("log", "--format=%x1e%H %ct %B"), "\x1e")[1:] {
		var c linkedCommit
		words := strings.Fields(entry)
		c.committedAt, _ = strconv.ParseInt(words[1], 10, 64) // digits
		for _, match := range checkpointTrailer.FindAllStringSubmatch(entry, -1) {
			c.sessions = append(c.sessions, byCheckpoint[match[1]]...)
		}
		r.commits[words[0]] = c
	}
}

// hasTranscript reports whether one of a commit's sessions was imported.
func (r *checkpointed) hasTranscript(c linkedCommit) bool {
	return slices.ContainsFunc(c.sessions, func(id string) bool { return r.imported[id] })
}

// scoreBlame compares each claim with the sessions of the commit that git blames for the line. A commit
// with no trailer can refute a claim, by being older than the edit, but cannot confirm one.
func (r *checkpointed) scoreBlame() {
	var right, wrong, omitted, unscored, claimable float64
	for name := range strings.SplitSeq(strings.TrimSuffix(r.git("grep", "-Ilz", ""), "\x00"), "\x00") {
		hashes := blamedCommit.FindAllStringSubmatch(r.git("blame", "-w", "--porcelain", "--", name), -1)
		for i, line := range rows[sessions.BlamedLine](r.B, r.m.Run("blame", "--json", "--", name)) {
			c := r.commits[hashes[i][1]]
			if r.hasTranscript(c) && strings.TrimSpace(line.Text) != "" {
				claimable++
			}
			switch {
			case line.Writer == nil:
			case slices.Contains(c.sessions, line.SessionID):
				right++
			case c.committedAt < line.At.Unix():
				wrong++
			case len(c.sessions) == 0:
				unscored++
			case r.omits(c, name, line):
				omitted++
			default:
				wrong++
			}
		}
	}
	r.ReportMetric(right+wrong+omitted, "claims")
	r.ReportMetric(unscored, "unscored-claims")
	r.ReportMetric(100*right/(right+wrong+omitted), "%claims-right")
	r.ReportMetric(100*right/(right+wrong), "%claims-right-without-omitted")
	r.ReportMetric(100*right/claimable, "%lines-found")
}

func (r *checkpointed) scoreCommits() {
	var commits, found, listed, right float64
	for hash, c := range r.commits {
		if !r.hasTranscript(c) {
			continue
		}
		before := right
		for _, s := range rows[sessions.Session](r.B, r.m.Run("sessions", "--commit", hash, "--json")) {
			listed++
			if slices.Contains(c.sessions, s.ID) {
				right++
			}
		}
		commits++
		if right > before {
			found++
		}
	}
	r.ReportMetric(commits, "commits")
	r.ReportMetric(100*found/commits, "%commits-found")
	r.ReportMetric(100*right/listed, "%sessions-right")
}
