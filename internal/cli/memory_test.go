package cli

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector/memory"
)

const (
	port3001 = "The dev server now runs on port 3001."
	port3002 = "The dev server now runs on port 3002."
	squash   = "Always squash pull requests."
	squashPR = "Always squash PRs."
	day      = 24 * time.Hour
)

// named returns the one memory, of any status, that has some words.
func (d *desk) named(words string) memory.Memory {
	d.Helper()
	found := slices.DeleteFunc(d.list("memory", "list", "--all"), func(m memory.Memory) bool { return !strings.Contains(m.Text, words) })
	if len(found) != 1 {
		d.Fatalf("the memories with %q are %+v", words, found)
	}
	return found[0]
}

// wantInForce requires the list and the page to have these memories, the latest first.
func (d *desk) wantInForce(want ...string) {
	d.Helper()
	var listed []string
	for _, m := range d.list("memory", "list") {
		listed = append(listed, m.Text)
	}
	if onPage := d.onPage("/memory"); !slices.Equal(listed, want) || !slices.Equal(onPage, want) {
		d.Fatalf("the list has %q and the page %q, want %q", listed, onPage, want)
	}
}

// wantText requires each of some texts in an answer. One that starts with "!" must not be there.
func (d *desk) wantText(answer string, texts ...string) {
	d.Helper()
	for _, text := range texts {
		text, absent := strings.CutPrefix(text, "!")
		if strings.Contains(answer, text) == absent {
			d.Errorf("has %q: %v, in %.3000s", text, absent, answer[max(strings.Index(answer, "<main"), 0):])
		}
	}
}

func (d *desk) wantPage(method, path string, form url.Values, status int, texts ...string) {
	d.Helper()
	got, body := d.ask(method, path, form)
	if got != status {
		d.Errorf("%s gave %d, want %d", path, got, status)
	}
	d.wantText(body, texts...)
}

func (d *desk) get(path string, texts ...string) {
	d.Helper()
	d.wantPage(http.MethodGet, path, nil, http.StatusOK, texts...)
}

func (d *desk) post(path, text string, texts ...string) {
	d.Helper()
	d.wantPage(http.MethodPost, path, url.Values{"text": {text}}, http.StatusOK, texts...)
}

func TestASuggestionIsNeverInjectedAndReplacesNothing(t *testing.T) {
	d := newDesk(t)
	d.prompt("a", plainly(port3001))
	d.prompt("b", inPassing(port3002))
	d.wantInForce(port3001)
	d.run("dream", "--force")
	d.wantText(d.prompt("c", "which port is the dev server on?"), "3001", "!port 3002")
	if m := d.named("3002"); m.Status != memory.Pending || len(m.SourceKeys) != 1 {
		t.Errorf("the suggestion is %+v", m)
	}
}

func TestAcceptingSaysWhatItReplaces(t *testing.T) {
	for name, accept := range map[string]func(d *desk, id string){
		"on the page": func(d *desk, id string) {
			d.post("/memory/"+id+"/accept", "", "It replaces the memory", "3001", "/undo")
		},
		"by a command": func(d *desk, id string) {
			d.wantText(d.run("memory", "review", "accept", id), "it replaces", "3001", "dream undo")
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.run("memory", "add", "--project", "/work/shop", port3001)
			d.prompt("b", inPassing(port3002))
			d.get("/memory/review", "Accepting it replaces", "3001", "Accept and replace")
			accept(d, d.named("3002").ID)
			d.wantInForce(port3002)
		})
	}
}

func TestAddingSaysWhatMayConflict(t *testing.T) {
	d := newDesk(t)
	d.run("memory", "add", "We use yarn")
	d.wantText(d.run("memory", "add", "We use bun"), "may conflict with", "We use yarn", "memory forget "+d.named("yarn").ID)
}

func TestThePageSaysWhenNoAgentIsTold(t *testing.T) {
	d := newDesk(t)
	d.prompt("a", plainly(squash))
	path := "/memory/" + d.named("squash").ID
	d.get(path, "!memory.mode")
	d.must(os.WriteFile(d.home().ConfigPath(), []byte("[memory]\nmode = \"off\"\n"), 0o600))
	d.get("/memory", "memory.mode")
	d.get(path, "memory.mode")
	d.post(path+"/accept", "", "No agent gets it while", "!Agents get it")
}

func TestAnOutdatedSuggestionIsNotAccepted(t *testing.T) {
	d := newDesk(t)
	d.prompt("a", inPassing(port3001))
	id := d.named("3001").ID
	d.prompt("b", plainly(port3002))
	d.get("/memory/review", "Nothing is waiting")
	d.wantPage(http.MethodPost, "/memory/"+id+"/accept", nil, http.StatusConflict, "not accepted")
	d.wantInForce(port3002)
}

func TestOfTwoValuesAcceptedTogetherTheLaterStays(t *testing.T) {
	d := newDesk(t)
	d.prompt("a", inPassing(port3001))
	d.prompt("b", inPassing(port3002))
	older, newer := d.named("3001").ID, d.named("3002").ID
	d.wantText(d.run("memory", "review", "accept", newer, older), "accepted "+newer, "!accepted "+older)
	d.wantInForce(port3002)
}

func TestARejectedSuggestionStaysRejected(t *testing.T) {
	d := newDesk(t)
	d.prompt("a", inPassing(squash))
	d.post("/memory/"+d.named("squash").ID+"/forget", "", "Rejected")
	d.prompt("b", inPassing(squash))
	d.prompt("c", inPassing(squashPR))
	d.run("memory", "rebuild")
	d.wantText(d.run("memory", "list", "--all"), "!squash")
	d.prompt("d", plainly(squash))
	d.wantInForce(squash)
}

func TestReviewShowsTheBestFewFirst(t *testing.T) {
	d := newDesk(t)
	for i, animal := range strings.Fields("walrus zebra heron otter badger lemur gecko bison llama") {
		d.prompt(animal, inPassing(fmt.Sprintf("Never edit %s%d.", animal, i)))
	}
	d.corrected("z", "no, use pnpm", "pnpm add dayjs")
	d.prompt("y", inPassing("Never edit tapir."))
	all := d.list("memory", "review")
	if len(all) != 11 || all[0].Text != "Use pnpm." {
		t.Fatalf("the review has %+v", all)
	}
	shown, onPage := d.run("memory", "review"), d.onPage("/memory/review")
	if strings.Count(shown, "[pending]") != reviewRows || len(onPage) != reviewRows || onPage[0] != all[0].Text {
		t.Errorf("the command shows\n%s\nand the page %q", shown, onPage)
	}
}

func TestReviewStartsWithWhatWouldReplaceAMemory(t *testing.T) {
	d := newDesk(t)
	d.run("memory", "add", "--project", "/work/shop", port3001)
	d.prompt("a", port3002+" Restart it.")
	d.prompt("b", "I prefer small commits. Add the header.")
	if waiting := d.onPage("/memory/review"); len(waiting) != 2 || waiting[0] != port3002 {
		t.Errorf("review has %q", waiting)
	}
}

func TestASuggestionLapsesWeeksAfterItWasFirstSuggested(t *testing.T) {
	d := newDesk(t)
	d.ahead = -400 * day
	d.prompt("a", inPassing(squash))
	d.ahead = 0
	d.run("sync")
	for _, c := range []struct {
		ahead time.Duration
		want  memory.Status
	}{{0, memory.Pending}, {27 * day, memory.Pending}, {29 * day, memory.Lapsed}} {
		d.ahead = c.ahead
		before := d.named("squash")
		d.must(os.RemoveAll(filepath.Join(d.dir, "home", "state")))
		d.run("sync")
		after := d.named("squash")
		if after.Status != c.want || before.Status != c.want || !after.LapsesAt.Equal(before.LapsesAt) {
			t.Errorf("after %v it is %+v, and rebuilt %+v", c.ahead, before, after)
		}
	}
	d.wantText(d.run("memory", "review"), "!squash")
}

// corrected is a turn in which the user corrects the agent, which then runs a command.
func (d *desk) corrected(session, correction, command string) {
	d.prompt(session, correction)
	d.hook(session, "PostToolUse", map[string]any{
		"prompt_id": fmt.Sprint(d.prompts), "tool_use_id": fmt.Sprint("t", d.prompts), "tool_name": "Bash",
		"tool_input": map[string]any{"command": command}, "tool_response": map[string]any{"stdout": "done"},
	})
}

func TestAFollowedCorrectionComesIntoForceInASecondSession(t *testing.T) {
	d := newDesk(t)
	d.corrected("a", "no, use pnpm", "pnpm add dayjs")
	d.corrected("a", "no, use pnpm", "pnpm add zod")
	d.corrected("b", "no, use pnpm", "npm install dayjs")
	d.wantInForce()
	d.corrected("c", "no, use pnpm instead of npm", "pnpm add csv")
	inForce := d.list("memory", "list")
	if len(inForce) != 1 || len(inForce[0].SourceKeys) != 4 {
		t.Fatalf("in force are %+v", inForce)
	}
	d.wantText(d.prompt("d", "add a library"), "Use pnpm")
}

func TestARetractionReachesARunningSession(t *testing.T) {
	d := newDesk(t)
	d.prompt("a", plainly(squash))
	d.prompt("a", "From now on answer in Spanish.")
	d.run("memory", "list")
	d.wantText(d.prompt("running", "hello"), "Spanish")
	d.prompt("b", "English again")
	d.wantInForce(squash)
	d.wantText(d.prompt("running", "go on"), "Disregard", "squash", "!Spanish")

	d.prompt("c", plainly(port3001))
	d.prompt("c", "scratch that")
	d.wantInForce(squash)
	d.run("memory", "review", "accept", d.named("3001").ID)
	d.prompt("c", "Now fix the header.")
	d.prompt("c", "scratch that")
	d.wantInForce(port3001, squash)

	d.run("purge", "--session", "b", "--apply")
	d.wantInForce(port3001, squash)
}

func TestRememberThatMeansThePreviousPrompt(t *testing.T) {
	d := newDesk(t)
	d.prompt("a", inPassing(squash))
	d.prompt("a", "remember that")
	d.wantInForce(squash)
}

func TestOneWordingIsInForceAfterEditsAndUndo(t *testing.T) {
	testenv.Slow(t)
	d := newDesk(t)
	d.prompt("a", plainly(squash))
	path := "/memory/" + d.named("squash").ID
	d.post(path+"/edit", "Rebase before merging", "Saved", "Open the turn")
	d.post(path+"/edit", "Keep history linear", "Saved", "Open the turn")
	d.wantInForce("Keep history linear")
	d.get("/memory", `title="Open the turn"`)
	d.wantText(d.run("memory", "why", d.named("linear").ID), "said to claude in session a")

	d.run("dream", "undo", d.named("Rebase").ID)
	d.wantInForce("Rebase before merging")
	d.run("dream", "undo", d.named("squash").ID)
	d.wantInForce(squash)

	d.post(path+"/edit", "Rebase before merging", "Saved")
	d.post(path+"/edit", squash, "Saved")
	d.wantInForce(squash)
}

func TestAnEditToTheWordingOfAMergedDuplicate(t *testing.T) {
	testenv.Slow(t)
	d := newDesk(t)
	d.prompt("a", plainly(squash))
	d.prompt("b", plainly(squashPR))
	d.run("dream", "--force")
	d.wantInForce(squash)
	d.post("/memory/"+d.named(squash).ID+"/edit", squashPR, "Saved")
	d.run("dream", "--force")
	d.wantInForce(squashPR)
}

func TestAChangeOfCaseReachesARunningSession(t *testing.T) {
	d := newDesk(t)
	d.run("memory", "add", "--project", "/work/shop", "Never edit api/gen")
	d.wantText(d.prompt("running", "hello"), "api/gen")
	d.post("/memory/"+d.named("api/gen").ID+"/edit", "Never edit API/Gen", "Saved")
	d.wantText(d.prompt("running", "go on"), "Disregard", "API/Gen")
	d.wantText(d.prompt("running", "and on"), "!Gen")
}

func TestForgettingTakesTheDuplicates(t *testing.T) {
	d := newDesk(t)
	d.prompt("a", plainly(squash))
	d.prompt("b", plainly(squashPR))
	d.run("memory", "add", "--global", squashPR)
	own := d.list("memory", "list")[1]
	d.get("/memory/"+own.ID, "Its duplicates are forgotten too", squash, "everywhere")
	d.post("/memory/"+own.ID+"/forget", "", "No agent gets it")
	d.wantInForce()
	d.wantText(d.prompt("new", "squash the pull request"), "!Always")
}

func TestForgettingAGlobalMemoryLeavesAProjectsOwn(t *testing.T) {
	d := newDesk(t)
	d.run("memory", "add", "--global", squash)
	global := d.named(squash)
	d.run("memory", "add", squash)
	d.post("/memory/"+global.ID+"/forget", "", "keeps them")
	if d.named(squash).Global {
		t.Error("the global one is left")
	}
}

func TestSearchingTheMemories(t *testing.T) {
	d := newDesk(t)
	d.prompt("a", plainly(squash))
	d.prompt("b", plainly(port3001))
	d.prompt("c", plainly(port3002))
	for query, want := range map[string][]string{
		"q=SQUASHING+request": {squash}, "q=serv": {port3002}, "q=3001": nil, "q=3001&status=any": {port3001},
		"q=squash+port": nil, "q=" + d.named("squash").ID[:6]: {squash}, "q=%3Cb%3E%22": nil,
	} {
		if got := d.onPage("/memory?" + query); !slices.Equal(got, want) {
			t.Errorf("%s finds %q, want %q", query, got, want)
		}
	}
	d.wantText(d.run("memory", "list", "SQUASHING", "request"), squash, "!port")
	d.wantText(d.run("memory", "list", "--all", "3001"), port3001, "!"+port3002, "!"+squash)
}

// The release wrote this home. Its rules put ten sentences in force, of which the user accepted
// four, edited two and forgot two. Today's rules word some differently, and find nothing in others.
func TestWhatTheUserDecidedWithTheReleaseStays(t *testing.T) {
	d := newDesk(t)
	d.must(os.CopyFS(filepath.Join(d.dir, "home"), os.DirFS(filepath.Join("testdata", "release-memories"))))
	want := []string{
		"Ask before adding a dependency",
		"Deploys wait for the support team's go-ahead",
		"Release branches are cut monthly",
		"Never edit the vendor directory.",
		"From now on, always run the linter before committing.",
		"We're dropping Jest. It's Vitest from here on.",
		"Snapshots are banned in our test suite, so don't add any.",
		"The staging database runs on port 5433.",
	}
	d.wantInForce(want...)
	d.wantText(d.run("memory", "list", "--all"), "!short commit", "!Fixtures", "[pending] We decided to store prices")
	d.wantText(d.run("memory", "review"), "!Fridays", "!YYYY", "!linter", "!Jest")
	d.wantText(d.prompt("new", "which port does staging use?"), "5433", "linter", "!Fridays", "!remembers “From now on")
	// The release took this for an instruction, which its wording does not show.
	d.wantText(d.prompt("other", "hello"), "Snapshots are banned", "!Deploys wait")

	d.run("purge", "--session", "s1", "--apply")
	d.run("memory", "rebuild")
	d.wantInForce(want[:len(want)-1]...)
}

func TestAnAcceptedMemoryOfUnknownTypeStaysStandingUntilItGetsOne(t *testing.T) {
	testenv.Slow(t)
	d := newDesk(t)
	d.must(os.CopyFS(filepath.Join(d.dir, "home"), os.DirFS(filepath.Join("testdata", "release-memories"))))
	d.run("memory", "review", "edit", d.named("5433").ID, "Staging is on port 6543")
	d.wantText(d.prompt("a", "hello"), "6543")
	d.run("memory", "review", "edit", d.named("6543").ID, "--type", "fact")
	d.wantText(d.prompt("b", "hello"), "!port 6543")
}

func TestAFactThatIsAddedOrAcceptedIsToldOnlyWhereItMatters(t *testing.T) {
	d := newDesk(t)
	d.run("memory", "add", "--global", "The office is in Lisbon")
	d.prompt("a", inPassing(port3001))
	d.run("memory", "review", "accept", d.named("3001").ID)
	d.wantText(d.prompt("b", "hello"), "!Lisbon", "!port 3001")
	d.wantText(d.prompt("b", "which port has the office's dev server?"), "Lisbon", "3001")
}

func TestATextThatIsTooLongStaysInItsForm(t *testing.T) {
	d := newDesk(t)
	d.prompt("a", plainly(squash))
	long := strings.Repeat("é", 600)
	path := "/memory/" + d.named("squash").ID + "/edit"
	d.wantPage(http.MethodPost, path, url.Values{"text": {long}}, http.StatusBadRequest, "has 1200 bytes", long+"</textarea>")
	d.wantInForce(squash)
}
