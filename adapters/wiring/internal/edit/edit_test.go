package edit

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var stop = Path{"hooks", "Stop"}

const entry = `{"command":"a 'b'","timeout":5}`

// Each row appends entry to hooks.Stop. Pruning it again gives the first text
// back, unless the row says what it gives.
var appends = []struct {
	name                  string
	syntax                Syntax
	before, after, pruned string
}{
	{"no file", JSON, "", "{\n  \"hooks\": {\n    \"Stop\": [\n      {\n        \"command\": \"a 'b'\",\n        \"timeout\": 5\n      }\n    ]\n  }\n}\n", "{}\n"},
	{"minified", JSON, `{"z":12345678901234567890123,"a":1.0e2}`, `{"z":12345678901234567890123,"a":1.0e2,"hooks":{"Stop":[{"command":"a 'b'","timeout":5}]}}`, ""},
	{"one line with spaces", JSON, `{ "hooks": { "Stop": [ 1 ] } }`, `{ "hooks": { "Stop": [ 1, {"command": "a 'b'", "timeout": 5} ] } }`, ""},
	{
		"mark, tabs and CRLF", JSON, "\ufeff{\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [\r\n\t\t\t1\r\n\t\t]\r\n\t}\r\n}",
		"\ufeff{\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [\r\n\t\t\t1,\r\n\t\t\t{\r\n\t\t\t\t\"command\": \"a 'b'\",\r\n\t\t\t\t\"timeout\": 5\r\n\t\t\t}\r\n\t\t]\r\n\t}\r\n}", "",
	},
	{"mixed line endings", JSON, "{\"hooks\":{\"Stop\":[\r\n1\n]}}", "{\"hooks\":{\"Stop\":[\r\n1,\r\n{\r\n  \"command\":\"a 'b'\",\r\n  \"timeout\":5\r\n}\n]}}", ""},
	{"null", JSON, `{"a":1,"hooks":null}`, `{"a":1,"hooks":{"Stop":[{"command":"a 'b'","timeout":5}]}}`, `{"a":1}`},
	{"the last of two keys", JSON, `{"hooks":1,"hooks":{"A":[]}}`, `{"hooks":1,"hooks":{"A":[],"Stop":[{"command":"a 'b'","timeout":5}]}}`, ""},
	{
		"comments", JSONC, "// top\n{\"hooks\": {\"Stop\": [1 // one, ]\n]} /* } */}",
		"// top\n{\"hooks\": {\"Stop\": [1, // one, ]\n{\n  \"command\": \"a 'b'\",\n  \"timeout\": 5\n}\n]} /* } */}", "",
	},
	{
		"only a comment inside", JSONC, "{\n \"hooks\": {\n  // none\n }\n}",
		"{\n \"hooks\": {\n  // none\n  \"Stop\": [\n   {\n    \"command\": \"a 'b'\",\n    \"timeout\": 5\n   }\n  ]\n }\n}", "",
	},
	{
		"JSON5", JSON5, "{a: 'it\\'s \"\\x41\\\n', b: [+.5, 0xFF, NaN,],}",
		"{a: 'it\\'s \"\\x41\\\n', b: [+.5, 0xFF, NaN,], hooks: {Stop: [{command: \"a 'b'\", timeout: 5}]},}", "",
	},
	{"empty YAML", YAML, "# mine", "# mine\nhooks:\n  Stop:\n    - command: \"a 'b'\"\n      timeout: 5", ""},
	{
		"YAML as Python writes it", YAML, "é:\r\n    list:\r\n    - 1\r\ntext: |\r\n    # kept\r\n...\r\n",
		"é:\r\n    list:\r\n    - 1\r\ntext: |\r\n    # kept\r\nhooks:\r\n    Stop:\r\n    - command: \"a 'b'\"\r\n      timeout: 5\r\n...\r\n", "",
	},
	{
		"YAML list", YAML, "hooks:\n  Stop:\n    - command: >\n        x\n        # y\n\n# next\nb: &b 1\nc: *b\n",
		"hooks:\n  Stop:\n    - command: >\n        x\n        # y\n    - command: \"a 'b'\"\n      timeout: 5\n\n# next\nb: &b 1\nc: *b\n", "",
	},
	{"YAML braces", YAML, "hooks: {}  # none\nb: 1\n", "hooks:  # none\n  Stop:\n    - command: \"a 'b'\"\n      timeout: 5\nb: 1\n", "# none\nb: 1\n"},
	{"YAML null", YAML, "hooks:\n  # soon\nb: 1\n", "hooks:\n  Stop:\n    - command: \"a 'b'\"\n      timeout: 5\n  # soon\nb: 1\n", "  # soon\nb: 1\n"},
	{
		"YAML in brackets", YAML, "hooks: {Stop: [{é: 'it''s ]'}, x y]} # c\n",
		"hooks: {Stop: [{é: 'it''s ]'}, x y, {command: \"a 'b'\", timeout: 5}]} # c\n", "",
	},
}

func mustParse(t *testing.T, syntax Syntax, text string) *Doc {
	t.Helper()
	d, err := Parse("f", syntax, text)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func expect(t *testing.T, d *Doc, want string) {
	t.Helper()
	if diff := cmp.Diff(want, d.Text()); diff != "" || d.Err() != nil {
		t.Fatalf("error %v; text (-want +got):\n%s", d.Err(), diff)
	}
}

func TestAppendAndPrune(t *testing.T) {
	for _, c := range appends {
		t.Run(c.name, func(t *testing.T) {
			d := mustParse(t, c.syntax, c.before)
			d.Append(stop, entry)
			expect(t, d, c.after)
			d.Prune(stop.To(size(d.Get(stop...)) - 1))
			if c.pruned == "" {
				c.pruned = c.before
			}
			expect(t, d, c.pruned)
		})
	}
}

func TestDeleteKeepsNeighbours(t *testing.T) {
	for _, c := range []struct {
		syntax        Syntax
		before, after string
	}{
		{JSON, `{"a": 1, "b": 2}`, `{"b": 2}`},
		{JSON, `{"c": 0, "a": 1, "b": 2}`, `{"c": 0, "b": 2}`},
		{JSONC, "{\n  // first\n  \"a\": 1, // one\n  \"b\": 2\n}", "{\n  // first\n  // one\n  \"b\": 2\n}"},
		{JSONC, "{\"b\": 2, // two\n\"a\": 1}", "{\"b\": 2 // two\n}"},
		{YAML, "# first\na: # one\n  - 1\n\nb: 2\n", "# first\n# one\n\nb: 2\n"},
		{TOML, "b = 2\n\n[a] # one\nx = 1 # two\n\n# three\n[c]\n", "b = 2\n\n# one\n# two\n\n# three\n[c]\n"},
	} {
		d := mustParse(t, c.syntax, c.before)
		d.Delete(Path{"a"})
		expect(t, d, c.after)
	}
}

func TestTOMLInEverySpelling(t *testing.T) {
	for _, c := range []struct{ before, added string }{
		{"a = 1\r\n[s.'k:1']\r\nh = 'x' # c", "a = 1\r\n[s.'k:1']\r\nh = 'x' # c\r\n\r\n[s.\"k:0\"]\r\nh = \"y\""},
		{"[s]\n'k:1' = {h = 'x'}\n", "[s]\n'k:1' = {h = 'x'}\n\n[s.\"k:0\"]\nh = \"y\"\n"},
		{"s.'k:1'.h = 'x'\n", "s.'k:1'.h = 'x'\n\n[s.\"k:0\"]\nh = \"y\"\n"},
		{"s = { 'k:1' = {h = 'x'} }\n", "s = { \"k:0\".h = \"y\", 'k:1' = {h = 'x'} }\n"},
	} {
		d := mustParse(t, TOML, c.before)
		d.Set(Path{"s", "k:0", "h"}, `"y"`)
		expect(t, d, c.added)
		d.Prune(Path{"s", "k:0"})
		expect(t, d, c.before)
		d.Rename(Path{"s", "k:1"}, "k:0")
		d.Set(Path{"s", "k:0", "h"}, `"z"`)
		expect(t, d, strings.NewReplacer("'k:1'", `"k:0"`, "'x'", `"z"`).Replace(c.before))
		d.Set(Path{"s", "k:0", "on"}, "true")
		if d.Err() != nil {
			t.Errorf("%q: %v", c.before, d.Err())
		}
	}
}

func TestErrorsNameThePlace(t *testing.T) {
	for _, c := range []struct {
		syntax     Syntax
		text, want string
	}{
		{JSON, "{\n  \"é\": 1\n  \"b\": 2\n}", "f:3:3: invalid JSON: expected a comma or }"},
		{JSON, "{\n  \"a\": [\n", "f:2:9: invalid JSON: the file ends where it needs a value"},
		{JSON, "{\n// c\n}", "f:2:1: invalid JSON: this agent does not allow comments"},
		{JSONC, `{"a":1,}`, "f:1:7: invalid JSONC: this agent does not allow a comma before }"},
		{JSON, `{"a":"C:\dir"}`, "f:1:6: invalid JSON: the string has a line break, a control character or a bad escape"},
		{JSON, "\xff\xfe{\x00}\x00", "f:1:1: the file has NUL bytes; if it is in UTF-16, save it as UTF-8"},
		{JSON, "{\n“a”: 1}", "f:2:1: invalid JSON: expected a key in double quotes"},
		{JSON, "\n[]", "f:2:1: the top level is not an object"},
		{JSON, "{\n\"hooks\": []}", "f:2:10: cannot change hooks.Stop.0: hooks is not an object"},
		{JSON5, "{a: 1} /*", "f:1:8: invalid JSON5: the comment is not closed"},
		{YAML, "a: 1\nb: c: d\n", "f:2:1: invalid YAML: mapping values are not allowed in this context"},
		{YAML, "a: 1\n---\nb: 1\n", "f:2:1: invalid YAML: there is more than one document"},
		{YAML, "hooks: &h\n  A: []\ncopy: *h\n", "f:1:8: cannot change hooks.Stop.0: " + errForm.Error()},
		{YAML, "<<: {hooks: {A: [1]}}\n", "f:1:1: cannot change hooks.Stop.0: " + errForm.Error()},
		{TOML, "a = 1\nb = \n", "f:2:5: invalid TOML:"},
	} {
		d, err := Parse("f", c.syntax, c.text)
		if err == nil {
			d.Append(stop, entry)
			err = d.Err()
			if d.Text() != c.text {
				t.Errorf("%q: a refused edit left %q", c.text, d.Text())
			}
		}
		if err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %s", c.text, err, c.want)
		}
	}
}

// FuzzEdit holds that no text makes an editor panic, and that whatever JSON
// took an entry gives it up again.
func FuzzEdit(f *testing.F) {
	for _, c := range appends {
		f.Add(c.before)
	}
	f.Add("[hooks]\nStop = {a = 1}\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, syntax := range []Syntax{JSON, JSONC, JSON5, YAML, TOML} {
			d, err := Parse("f", syntax, text)
			if err != nil {
				continue
			}
			path := stop.To(size(d.Get(stop...)))
			if syntax == TOML {
				path = stop.To("k")
			}
			d.Set(path, "true")
			if d.Err() != nil {
				continue
			}
			d.Delete(path)
			if d.Err() != nil && syntax != YAML {
				t.Errorf("%s: %v", syntax, d.Err())
			}
		}
	})
}
