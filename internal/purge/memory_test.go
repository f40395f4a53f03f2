package purge_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/syncer"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

const (
	yarn   = "We use Yarn here."
	pnpm   = "We switched from Yarn to pnpm."
	vendor = "Never edit the vendor directory."
	tabs   = "Always indent with tabs."
	day    = 24 * time.Hour
)

func memories(m *testenv.Machine) (all []memory.Memory) {
	m.T.Helper()
	for line := range strings.Lines(m.Run("memory", "list", "--json")) {
		var one memory.Memory
		must(m.T, json.Unmarshal([]byte(line), &one))
		all = append(all, one)
	}
	return all
}

// wantMemories takes a word of each memory in force, the latest first.
func wantMemories(m *testenv.Machine, words ...string) {
	m.T.Helper()
	got := memories(m)
	if !slices.EqualFunc(got, words, func(one memory.Memory, word string) bool { return strings.Contains(one.Text, word) }) {
		m.T.Fatalf("the memories in %s are %+v, want %q", m.Home, got, words)
	}
}

// wantMemoriesForGood also wants them after a rebuild, and in a restored backup.
func wantMemoriesForGood(m *testenv.Machine, words ...string) {
	m.T.Helper()
	wantMemories(m, words...)
	must(m.T, os.RemoveAll(filepath.Join(m.Home, "state")))
	m.Run("rebuild")
	wantMemories(m, words...)
	m.Run("replay", "--to", "file://backup")
	restored := withHome(m, "restored")
	must(m.T, os.RemoveAll(restored.Home))
	restored.Run("replay", "--from", "file://backup")
	wantMemories(restored, words...)
}

func saidAgo(m *testenv.Machine, session string, ago time.Duration, prompt string) {
	c := newChat(m, session, false)
	c.ago = ago
	c.say(prompt).end()
}

func TestAPurgeRevivesNoMemory(t *testing.T) {
	testenv.Slow(t)
	lastOf := func(m *testenv.Machine, kind string) string {
		events := m.Events("--kind", kind)
		return events[len(events)-1].ID
	}
	for name, overruleAndPurge := range map[string]func(m *testenv.Machine){
		"correction": func(m *testenv.Machine) {
			newChat(m, "s2", true).say(pnpm).end()
			m.Run("purge", "--text", "to pnpm", "--apply")
		},
		"correction and ruling": func(m *testenv.Machine) {
			newChat(m, "s2", true).say(pnpm).end()
			m.Run("dream", "--force")
			m.Run("replay", "--to", "file://backup")
			m.Run("purge", "--session", "s2", "--apply")
			m.Run("purge", "--event", lastOf(m, "dream.replace"), "--apply")
		},
		"edit": func(m *testenv.Machine) {
			m.Run("memory", "review", "edit", memories(m)[0].ID, "Packages come from the mirror")
			m.Run("purge", "--text", "the mirror", "--apply")
		},
		"forget": func(m *testenv.Machine) {
			m.Run("memory", "forget", memories(m)[0].ID)
			m.Run("purge", "--event", lastOf(m, "memory.forget"), "--apply")
			m.Run("purge", "--agent", "hookledger", "--apply")
		},
		"clear": func(m *testenv.Machine) {
			m.Run("memory", "clear", "--apply")
			m.Run("purge", "--session", "memory", "--apply")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := testenv.New(t)
			newChat(m, "s1", true).say(yarn).end()
			wantMemories(m, "Yarn")
			overruleAndPurge(m)
			wantMemoriesForGood(m)
			newChat(m, "s3", true).say(yarn).end()
			wantMemories(m, "Yarn")
		})
	}
}

func TestThePlanListsTheMemoriesThatGo(t *testing.T) {
	testenv.Slow(t)
	m := testenv.New(t)
	newChat(m, "s1", true).say(tabs).say(vendor).say("Always deploy with " + text + ".").end()
	newChat(m, "s2", true).say(tabs).end()
	plan := m.Run("purge", "--session", "s1")
	if !strings.Contains(plan, "vendor directory") || strings.Contains(plan, "tabs") {
		t.Errorf("the plan is %q", plan)
	}
	id := memories(m)[1].ID
	for _, flag := range []string{"--json=false", "--json", "--apply"} {
		out := m.Try("purge", "--text", text, flag)
		if !strings.Contains(out.Stdout, id) || strings.Contains(out.Stdout+out.Stderr, text) {
			t.Errorf("%s: %+v", flag, out)
		}
	}
}

func TestAPurgeByAgeKeepsWhatIsInForce(t *testing.T) {
	testenv.Slow(t)
	for name, erase := range map[string]func(m *testenv.Machine){
		"command": func(m *testenv.Machine) { m.Run("purge", "--older-than", "90d", "--apply") },
		"project": func(m *testenv.Machine) { m.Run("purge", "--older-than", "90d", "--project", ".", "--apply") },
		"retention": func(m *testenv.Machine) {
			m.Write(".hookledger/config.toml", "retention.max_age = '90d'")
			m.Run("sync")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := testenv.New(t)
			saidAgo(m, "s0", 210*day, "Never commit the zebra file.")
			m.Run("memory", "forget", memories(m)[0].ID)
			saidAgo(m, "s1", 200*day, yarn)
			saidAgo(m, "s2", 150*day, "Remember that we switched from Yarn to pnpm. Now look at the walrus.")
			saidAgo(m, "s3", 140*day, tabs)
			saidAgo(m, "s4", 130*day, "In all my projects, never edit the vendor directory.")
			saidAgo(m, "s5", 10*day, tabs)
			m.Run("dream", "--force")
			wantMemories(m, "tabs", "vendor", "pnpm")
			before := m.Run("memory", "list", "--json")

			for range 2 {
				erase(m)
				if after := m.Run("memory", "list", "--json"); after != before {
					t.Fatalf("the memories were\n%s\nand are\n%s", before, after)
				}
			}
			if plan := m.Run("purge", "--older-than", "90d"); plan != "" {
				t.Errorf("there is still this to erase: %s", plan)
			}
			for _, gone := range []string{"walrus", "zebra", "use Yarn"} {
				wantNowhere(t, m.Home, gone)
			}
			wantMemoriesForGood(m, "tabs", "vendor", "pnpm")

			m.Run("purge", "--session", "s2", "--apply")
			wantNowhere(t, m.Home, " pnpm")
			m.Run("memory", "forget", memories(m)[0].ID)
			m.Run("purge", "--older-than", "5d", "--apply")
			wantNowhere(t, m.Home, "with tabs")
			m.Run("purge", "--project", ".", "--apply")
			wantNowhere(t, m.Home, "vendor")
		})
	}
}

func TestAPurgeByAgeKeepsAModelsMemoriesAndRulings(t *testing.T) {
	testenv.Slow(t)
	m := testenv.New(t)
	saidAgo(m, "s1", 200*day, "Look at the walrus service on 3000, and the report.")
	saidAgo(m, "s2", 150*day, "Look at it on 5173.")
	m.Run("memory", "add", "The gateway is the front door")
	ledger, err := jsonl.Open(m.Home, jsonl.Options{})
	must(t, err)
	record := func(events ...adapters.Occurrence) {
		_, err := syncer.Following(m.Home, ledger).Record(t.Context(), events...)
		must(t, err)
	}
	prompts := m.Events("--kind", "prompt.submit")
	for i, text := range []string{"Reports are monthly", "Billing listens on 5173"} {
		source := prompts[i]
		record(memory.Add(memory.Proposal{
			Text: text, Type: memory.Fact, Project: source.Project, By: memory.ByModel, At: source.OccurredAt, SourceKeys: []string{source.IdempotencyKey},
		}))
	}
	reports := memories(m)[2]
	record(memory.NewEvent(taxonomy.DreamAge, reports.Project, time.Now(), reports.SourceKeys, envelope.Memory{ID: reports.ID, By: "model"}))
	before := m.Run("memory", "list", "--json")
	if !strings.Contains(before, `"aged":true`) {
		t.Fatalf("none has aged: %s", before)
	}

	for _, age := range []string{"180d", "90d", "90d"} {
		m.Run("purge", "--older-than", age, "--apply")
		m.Run("rebuild")
		if after := m.Run("memory", "list", "--json"); after != before {
			t.Fatalf("the memories were\n%s\nand are\n%s", before, after)
		}
	}
	wantNowhere(t, m.Home, "walrus")
	m.Run("purge", "--event", prompts[0].IdempotencyKey, "--apply")
	m.Run("purge", "--text", "on 5173", "--apply")
	wantMemories(m, "gateway")
}

func TestRetentionWaitsForASinkThatIsAway(t *testing.T) {
	testenv.Slow(t)
	m := testenv.New(t)
	saidAgo(m, "s1", 100*day, "long ago")
	blocker := m.Write("away", "")
	config := "retention.max_age = '90d'\n[[sinks]]\nsince = 'all'\nurl = 'file://" + filepath.ToSlash(blocker) + "/sent.jsonl'\n"
	m.Write(".hookledger/config.toml", config)
	m.Try("sync")
	wantPrompts(m, "s1", "long ago")

	must(t, os.Remove(blocker))
	m.Run("sync")
	must(t, os.Remove(filepath.Join(m.Home, "state", "retained"))) // as on the next day
	m.Run("sync")
	wantPrompts(m, "s1")
	if len(testenv.FilesWith(t, blocker, "long ago")) == 0 {
		t.Error("the sink did not get the prompt")
	}
}

// postdate moves the events whose lines hold any of some texts to a later year, as a fast clock would have.
func postdate(m *testenv.Machine, texts ...string) {
	year := regexp.MustCompile(`(_at":")20\d\d`)
	editLedger(m, func(line string) string {
		if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(line, text) }) {
			return year.ReplaceAllString(line, "${1}2099")
		}
		return line
	})
	must(m.T, os.RemoveAll(filepath.Join(m.Home, "state")))
}

func TestAnImportedClearFromAFastClockBlocksNoLaterMemory(t *testing.T) {
	testenv.Slow(t)
	fast := testenv.New(t)
	newChat(fast, "s1", true).say(vendor).end()
	fast.Run("memory", "clear", "--apply")
	postdate(fast, `"memory.clear"`)
	m := withHome(fast, "second")
	m.Write("second/config.toml", "trust.own = ['"+fast.Events()[0].Origin+"']")
	m.Run("import", m.Write("all.jsonl", fast.Run("events", "--json")))
	newChat(m, "s2", true).say(tabs).end()
	wantMemories(m, "tabs")
}

func TestAWrongClockBlocksNoLaterMemory(t *testing.T) {
	testenv.Slow(t)
	for name, ahead := range map[string][]string{
		"the command":         {`"memory.clear"`, `"memory.forget"`},
		"the prompt too":      {`"memory.clear"`, `"memory.forget"`, "vendor"},
		"the clock went back": {""},
	} {
		for _, command := range []string{"clear", "forget"} {
			t.Run(name+", "+command, func(t *testing.T) {
				t.Parallel()
				m := testenv.New(t)
				newChat(m, "s1", true).say(vendor).end()
				if command == "clear" {
					m.Run("memory", "clear", "--apply")
				} else {
					m.Run("memory", "forget", memories(m)[0].ID)
				}
				postdate(m, ahead...)

				newChat(m, "s2", true).say(tabs)
				saidAgo(m, "s3", 0, yarn)
				wantMemories(m, "Yarn", "tabs")
				m.Run("memory", "add", vendor)
				wantMemoriesForGood(m, "vendor", "Yarn", "tabs")

				m.Run("memory", "clear", "--apply")
				newChat(m, "s4", true).say(tabs).end()
				wantMemoriesForGood(m, "tabs")
			})
		}
	}
}
