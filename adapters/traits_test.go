package adapters_test

import (
	"slices"
	"testing"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
	"github.com/hookledger/hookledger/veto"
)

// outsider shares no name of a tool or of an argument with a built-in host.
var outsider = adapters.Adapter{
	Files: adapters.FileTools{Tools: []adapters.FileTool{
		{Names: []string{"seek"}, Path: []string{"in"}, Globs: []string{"only"}, Use: veto.Use{Action: veto.Read, Recursive: true}},
	}},
	Traits: &adapters.Traits{
		KeystrokeTools: []string{"press"},
		Keystrokes:     func(input normalize.Value) string { return input.Get("what").String() },
		ResultDetails:  "done",
		Replaced:       func(details normalize.Value) (old, diff string) { return details.Get("was").String(), "" },
	},
}

func call(t *testing.T, class taxonomy.Class, name, arguments string) *envelope.Tool {
	t.Helper()
	input, err := normalize.Decode([]byte(arguments))
	if err != nil {
		t.Fatal(err)
	}
	return new(adapters.ToolOfClass(class, name, "", input))
}

func TestAnOutsideHostNamesItsOwnSearches(t *testing.T) {
	for arguments, want := range map[string][]string{
		`{}`:                              {"."},
		`{"in":["a","b"]}`:                {"a", "b"},
		`{"in":"a/","only":"*.go,!x .e"}`: {"a/", "a/*.go", "a/.e"},
	} {
		var got []string
		for _, use := range outsider.FileUses(call(t, taxonomy.ClassSearch, "Seek", arguments)) {
			got = append(got, use.Path)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s reads %q, want %q", arguments, got, want)
		}
	}
}

func TestAnOutsideHostNamesItsOwnKeystrokeTools(t *testing.T) {
	for name, want := range map[string]string{"press": "ls\n", "say": ""} {
		if got := outsider.Traits.ShellText(call(t, taxonomy.ClassOther, name, `{"what":"ls\r"}`)); got != want {
			t.Errorf("%s types %q, want %q", name, got, want)
		}
	}
}

func TestAnOutsideHostTellsWhatAWriteReplaced(t *testing.T) {
	write := call(t, taxonomy.ClassWrite, "put", `{"path":"a","content":"new"}`)
	outsider.Traits.NoteOverwriteFromPayload(write, []byte(`{"done":{"was":"old"}}`))
	if want := []envelope.Edit{{Old: "old", New: "new"}}; !slices.Equal(write.Edits, want) {
		t.Errorf("edits = %+v, want %+v", write.Edits, want)
	}
}
