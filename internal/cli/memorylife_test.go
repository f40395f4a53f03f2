package cli

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector/memory"
)

var (
	lifeSeeds = flag.Int("life-seeds", len(themes), "how many random sequences TestAMemorysLife tries")
	lifeSteps = flag.Int("life-steps", 42, "and how long each is")
)

// A theme is what one sequence picks from. Among few sentences, the steps often meet on one memory.
type theme struct {
	sentences  []string
	operations string
}

const everyOperation = "say say suggest suggest edit edit editToMerged recase accept accept retract forget undo undo dream purge"

var themes = []theme{
	{sentences, everyOperation + " lesson lesson lesson lesson lesson lesson"},
	{sentences[:3], everyOperation},
	{sentences[:2], "say say say suggest accept forget undo undo"},
	{sentences[3:5], "say say say suggest forget undo dream dream"},
	{sentences[3:5], "say say say dream dream editToMerged editToMerged forget"},
	{sentences[5:6], "say say say suggest suggest forget forget purge purge"},
	{sentences, "edit edit edit undo forget"},
	{sentences[:3], "say say say undo purge purge"},
}

// A life is one random sequence, applied to a home and to the reference.
type life struct {
	*desk
	*reference
	theme    theme
	lesson   lessonReference
	random   *rand.Rand
	rows     map[string]memory.Memory // by sentence
	sessions []string
	held     map[string]bool // by a session that is running all the while
	done     []string
}

func TestAMemorysLife(t *testing.T) {
	testenv.Slow(t)
	for seed := range uint64(*lifeSeeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			l := &life{desk: newDesk(t), reference: newReference(), random: rand.New(rand.NewPCG(seed, 16)), held: map[string]bool{}}
			l.theme = themes[int(seed)%len(themes)]
			for step := range *lifeSteps {
				time.Sleep(2 * time.Millisecond) // events are ordered by their millisecond
				l.step()
				l.checkStatuses()
				if step%3 == 0 { // this costs the most, and most differences last
					l.checkWhatIsTold()
				}
			}
			before := l.run("memory", "list", "--all", "--json") + l.run("dream", "log", "--json")
			l.run("memory", "rebuild")
			if after := l.run("memory", "list", "--all", "--json") + l.run("dream", "log", "--json"); after != before {
				t.Errorf("step by step:\n%s\nrebuilt:\n%s", before, after)
			}
			l.checkWhatIsTold()
		})
	}
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func (l *life) step() {
	operation := pick(l.random, strings.Fields(l.theme.operations))
	known := slices.Sorted(maps.Keys(l.entries))
	if len(known) == 0 {
		operation, known = pick(l.random, []string{"say", "suggest"}), l.theme.sentences
	}
	// The sentence is what is said or typed, and the target is what is changed.
	sentence := pick(l.random, l.theme.sentences)
	target := l.pickWith(bestTarget[operation], known)
	id := l.rows[target].ID
	l.done = append(l.done, fmt.Sprintf("%s: target %q, sentence %q", operation, target, sentence))

	switch operation {
	case "say":
		l.inNewSession(plainly(sentence))
		l.say(sentence)
	case "suggest":
		l.inNewSession(inPassing(sentence))
		l.suggest(sentence)
	case "retract":
		l.inNewSession(plainly(sentence))
		l.prompt(l.sessions[len(l.sessions)-1], "scratch that")
		l.sayAndRetract(sentence)
	case "edit":
		l.editTo(target, sentence)
	case "editToMerged":
		l.editTo(l.head(target), target)
	case "recase":
		l.editTo(target, strings.ToLower(target))
	case "accept":
		l.change(l.accept(target), "/memory/"+id+"/accept", "", "memory", "review", "accept", id)
	case "forget":
		l.change(true, "/memory/"+id+"/forget", "", "memory", "forget", id)
		l.forget(target)
	case "undo":
		l.undoOne(known)
	case "dream":
		l.run("dream", "--force")
		l.dream()
	case "lesson":
		l.stepLesson()
	case "purge":
		l.purge(pick(l.random, l.sessions[max(len(l.sessions)-4, 0):])) // an older one has less effect
	}
}

// bestTarget gives the status on which an operation has the most effect.
var bestTarget = map[string]memory.Status{"accept": memory.Pending, "recase": memory.Live, "editToMerged": memory.Merged}

// pickWith picks a sentence, and usually one that has a status.
func (l *life) pickWith(status memory.Status, from []string) string {
	preferred := slices.DeleteFunc(slices.Clone(from), func(sentence string) bool { return !l.is(sentence, status) })
	if len(preferred) == 0 || l.random.IntN(4) == 0 {
		return pick(l.random, from)
	}
	return pick(l.random, preferred)
}

// editTo edits a memory, which must keep the turns that it came from.
func (l *life) editTo(target, text string) {
	was, sentence := l.rows[target], sentenceOf(text)
	l.change(true, "/memory/"+was.ID+"/edit", text, "memory", "review", "edit", "--type", "instruction", was.ID, text)
	l.edit(target, sentence, text)
	l.readRows()
	for _, key := range was.SourceKeys {
		l.require(slices.Contains(l.rows[sentence].SourceKeys, key), "%q has lost a source", sentence)
	}
}

func (l *life) inNewSession(prompt string) {
	l.sessions = append(l.sessions, fmt.Sprintf("session-%03d", len(l.sessions)))
	l.prompt(l.sessions[len(l.sessions)-1], prompt)
}

// change makes a change with a command, or on the page with a click or a double click.
func (l *life) change(allowed bool, path, text string, command ...string) {
	clicks := l.random.IntN(3)
	if clicks == 0 {
		_, err := l.try(command...)
		l.require((err == nil) == allowed, "%v gave %v", command, err)
	}
	for range clicks {
		status, _ := l.ask(http.MethodPost, path, url.Values{"text": {text}, "type": {"instruction"}})
		l.require(status == http.StatusOK && allowed || status == http.StatusConflict && !allowed, "%s gave %d", path, status)
	}
}

func (l *life) undoOne(known []string) {
	undoable := slices.DeleteFunc(known, func(sentence string) bool {
		return !l.is(sentence, memory.Replaced, memory.Merged) || l.entries[sentence].before == ""
	})
	if len(undoable) == 0 {
		return
	}
	target := pick(l.random, undoable)
	l.done = append(l.done, "  of "+target)
	row := l.rows[target]
	id := memory.NewChange(map[memory.Status]memory.Action{memory.Replaced: memory.Replace, memory.Merged: memory.Merge}[row.Status],
		row.ID, row.Successor, memory.ByUser, time.Time{}).ID
	l.change(true, "/dreams/"+id+"/undo", "", "dream", "undo", id)
	l.undo(target)
}

// purge holds a purge to its promises: nothing comes into force, what was said only in the
// session goes, and what was never said in it stays in force. The reference goes on from what is left.
func (l *life) purge(session string) {
	events := l.run("events", "--session", session, "--json")
	_, _ = l.try("purge", "--session", session, "--apply") // it may have been purged before
	l.done = append(l.done, "  of "+session)
	before := l.rows
	l.readRows()
	inSession := func(key string) bool { return strings.Contains(events, key) }
	for sentence, was := range before {
		now, remains := l.rows[sentence]
		saidElsewhere := slices.ContainsFunc(was.SourceKeys, func(key string) bool { return !inSession(key) })
		l.require(saidElsewhere || !remains, "%q outlived its only session", sentence)
		untouched := !slices.ContainsFunc(was.SourceKeys, inSession)
		l.require(was.Status != memory.Live || !untouched || now.Status == memory.Live, "%q left force", sentence)
	}
	for sentence, now := range l.rows {
		wasInForce := l.is(l.head(sentence), memory.Live) || sentence == lessonText && l.lesson.status == memory.Live
		l.require(now.Status != memory.Live || wasInForce, "%q came into force", sentence)
	}
	l.adopt()
}

func (l *life) adopt() {
	a := l.app(io.Discard)
	m := a.newMemories(l.home())
	l.must(a.loadMemory(l.Context(), m, nil))
	clear(l.entries)
	lessonID := memory.Proposal{Project: "/work/shop", Text: lessonText}.ID()
	l.lesson = lessonReference{status: l.rows[lessonText].Status, forgotten: m.WasForgotten(lessonID)}
	for _, sentence := range sentences {
		if m.WasRejected(memory.Proposal{Project: "/work/shop", Text: sentence}.ID()) { // what overruled that is erased
			l.rejected[sentence] = true
		}
	}
	for _, one := range slices.Backward(m.Memories) {
		if one.Type == memory.Lesson {
			continue
		}
		l.steps++
		e := &entry{shown: one.Text, byUser: one.By == memory.ByUser, status: one.Status, said: l.steps, edited: one.Edited()}
		for _, sentence := range sentences {
			if one.Successor == (memory.Proposal{Project: one.Project, Text: sentence}).ID() {
				e.next = sentence
			}
		}
		l.entries[sentenceOf(one.Text)] = e
	}
}

func sentenceOf(text string) string {
	if text == lessonText {
		return text
	}
	return sentences[slices.IndexFunc(sentences, func(sentence string) bool { return strings.EqualFold(sentence, text) })]
}

func (l *life) readRows() {
	l.rows = map[string]memory.Memory{}
	for _, m := range l.list("memory", "list", "--all") {
		l.rows[sentenceOf(m.Text)] = m
	}
}

func (l *life) checkStatuses() {
	l.readRows()
	for _, sentence := range sentences {
		want := cmp.Or(l.entries[sentence], &entry{}).status
		l.require(l.rows[sentence].Status == want, "%q is %q, want %q", sentence, l.rows[sentence].Status, want)
	}
	if strings.Contains(l.theme.operations, "lesson") {
		l.checkLesson()
	}
}

// checkWhatIsTold requires the list, the page and a running session to agree with the reference.
func (l *life) checkWhatIsTold() {
	inForce := l.lesson.with(memory.Live, l.with(memory.Live))
	var listed []string
	for _, m := range l.list("memory", "list") {
		listed = append(listed, m.Text)
	}
	told := l.prompt("running", "What about the port?")
	if strings.Contains(told, "Disregard") {
		clear(l.held)
	}
	for _, match := range noteTold.FindAllStringSubmatch(told, -1) {
		l.held[match[1]] = true
	}
	l.same("the list", listed, inForce)
	l.same("the page", l.onPage("/memory"), inForce)
	l.same("the page of suggestions", l.onPage("/memory?status=pending"), l.lesson.with(memory.Pending, l.with(memory.Pending)))
	l.same("the running session", slices.Collect(maps.Keys(l.held)), inForce)
}

func (l *life) same(where string, got, want []string) {
	slices.Sort(got)
	slices.Sort(want)
	l.require(slices.Equal(got, want), "%s has %q, want %q", where, got, want)
}

func (l *life) require(holds bool, format string, args ...any) {
	l.Helper()
	if !holds {
		l.Fatalf("%s\nafter:\n%s", fmt.Sprintf(format, args...), strings.Join(l.done, "\n"))
	}
}
