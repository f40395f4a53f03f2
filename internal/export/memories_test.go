package export

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/hookledger/hookledger/projector/memory"
)

func sectionOf(lines string) string {
	return sectionBegin + "\n" + memoriesHeading + "\n\n" + lines + sectionEnd + "\n"
}

func TestUpdateMemories(t *testing.T) {
	const rule = "- Never edit 生成/上\n" // in UTF-16 上 has the byte of a line feed
	sharing := memory.Sharing{Shared: []string{"Never edit 生成/上"}, Withdrawn: []string{"Use yarn"}}
	example := "````md\n```\n" + sectionOf("- Use yarn\n") + "````\n"
	cases := map[string][2]string{
		"a new file":         {"", sectionOf(rule)},
		"no final newline":   {"# Shop\ntext", "# Shop\ntext\n\n" + sectionOf(rule)},
		"text on both sides": {"# 上\n" + sectionOf("- Use yarn\n") + "- Use yarn", "# 上\n" + sectionOf(rule) + "- Use yarn"},
		"an example":         {example, example + "\n" + sectionOf(rule)},
		"a teammate's lines": {sectionOf("* Ask first\n  and wait\n- Zip it\n\n"), sectionOf("* Ask first\n  and wait\n" + rule + "- Zip it\n\n")},
		"wrapped":            {sectionOf("- Never edit\n  生成/上\n- Use\n  yarn\n"), sectionOf("- Never edit\n  生成/上\n")},
		"a remark below":     {sectionOf(rule + "  (see the wiki)\n"), sectionOf(rule + "  (see the wiki)\n")},
		"said by hand":       {"Be kind. never edit 生成/上.\n", "Be kind. never edit 生成/上.\n"},
	}
	asUTF16 := func(order unicode.Endianness) func(string) string {
		return func(s string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(s)
			return encoded
		}
	}
	for saved, save := range map[string]func(string) string{
		"plain":     func(s string) string { return s },
		"BOM, CRLF": func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":        func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"UTF-16LE":  asUTF16(unicode.LittleEndian),
		"UTF-16BE":  asUTF16(unicode.BigEndian),
	} {
		for name, c := range cases {
			if c[0] == "" && saved != "plain" {
				continue
			}
			content, want := save(c[0]), save(c[1])
			for range 2 {
				update, err := UpdateMemories(content, sharing, nil)
				if err != nil || update.Content != want {
					t.Fatalf("%s, %s: got %+v, %v; want %q", name, saved, update, err, want)
				}
				content = update.Content
			}
		}
	}
}

func TestADamagedFileIsRefused(t *testing.T) {
	for content, want := range map[string]string{
		"text\n" + sectionBegin + "\n":    "line 2 begins a section that no",
		sectionEnd + "\n" + sectionOf(""): "line 1 ends a section that no",
		sectionOf("") + sectionOf(""):     "lines 1 and 5 both have",
		sectionOf("<<<<<<< HEAD\n"):       "line 4 starts a merge conflict",
		"```sh\nmake\n":                   "ends inside a code block",
		"#\x00 \x00S\x00":                 "not text",
	} {
		_, err := UpdateMemories(content, memory.Sharing{Shared: []string{"Never push"}}, nil)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", content, err, want)
		}
	}
}

func TestAMemoryStaysTextInTheSection(t *testing.T) {
	texts := []string{sectionEnd, "``` opens a fence", "# No heading", "1. No list", "See ![it](http://a.test/x)", "[a]: b", "Ring \x1b[1m"}
	first, err := UpdateMemories("", memory.Sharing{Shared: texts}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, item := range first.Added {
		if slices.Contains(texts, item) {
			t.Errorf("%q is not escaped", item)
		}
	}
	second, err := UpdateMemories(first.Content, memory.Sharing{}, first.Own)
	if err != nil || len(second.Removed) != len(texts) || second.Content != sectionOf("") {
		t.Errorf("taking them out again gives %+v, %v", second, err)
	}
}

func TestAContradictedLineFromElsewhereStays(t *testing.T) {
	const theirs = "The dev server runs on port 3000"
	update, err := UpdateMemories(sectionOf("- "+theirs+"\n"), memory.Sharing{Shared: []string{"The dev server runs on port 5173"}}, nil)
	if err != nil || !strings.Contains(update.Content, theirs) || !slices.Equal(update.Conflicts, []string{theirs}) {
		t.Errorf("got %+v, %v", update, err)
	}
}
