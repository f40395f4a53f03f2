package terms

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// Terms are stored, so a change to these needs a new version of each index.
var cases = map[string]string{
	"The tests were failing.":  "the test were fail",
	"parseConfig":              "pars config parseconfig",
	"PARSE_CONFIG --dry-run":   "pars config parseconfig dri run dryrun",
	"src/load_env.go":          "src load env loadenv go loadenvgo",
	"HTTPServer URLs IPv6":     "http server httpserver url ipv6",
	"base64Encode 3F9A utf8":   "base64 encod base64encode 3f9a utf8",
	"__init__ a--b end.":       "init a b end",
	"won't Ann's don’t":        "wont ann s dont",
	"went children added":      "go child add",
	"willing dying":            "willing die",
	"Crème Straße Øre İz ｆｕｌｌ": "creme strass ore iz full",
	"Ёлка ΟΔΌΣ":                "елка οδοσ",
	"हिंदी":                    "हिंदी",
	"数据库 x猫":                   "数 据 数据 库 据库 x 猫",
	"ｶﾞｽ か\u3099":              "ガ ス ガス が",
	"ข้อ":                      "ข้ อ ข้อ",
	"\x00\xff 🙂 \u0301":        "",
	strings.Repeat("aB1", 99):  strings.Repeat("ab1", 22)[:maxTerm],
}

func TestTerms(t *testing.T) {
	for text, want := range cases {
		var got []string
		for w := range Words(text) {
			got = append(got, Term(text[w.Start:w.End]))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestEveryIrregularFormIsFound(t *testing.T) {
	for _, pair := range irregular {
		if Find([]string{Term(pair[1])}, strings.ToUpper(pair[0])) != 0 {
			t.Errorf("%s is not a form of %s", pair[0], pair[1])
		}
	}
}

func FuzzStemmerIsSparedOnlyWhatItWouldKeep(f *testing.F) {
	for _, word := range strings.Fields("relational hoped digitizer electric install hoping adjustment adoption operator feudalism hopeful window") {
		f.Add(word)
	}
	f.Fuzz(func(t *testing.T, word string) {
		word = fold(word)
		if len(word) > 2 && utf8.RuneCountInString(word) == len(word) && !mayHaveSuffix(word) && stem(word) != word {
			t.Errorf("%s has the stem %s", word, stem(word))
		}
	})
}

func FuzzWords(f *testing.F) {
	f.Add("oed oing")
	for text := range cases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		words := slices.Collect(Words(text))
		var simple []Word
		for _, w := range words {
			if w.Width == 1 {
				if n := len(simple); n > 0 && w.Start < simple[n-1].End {
					t.Fatalf("%+v overlaps the word before", w)
				}
				simple = append(simple, w)
			}
			if w.Position+w.Width != len(simple) || w.Start != simple[w.Position].Start || w.End != simple[len(simple)-1].End {
				t.Fatalf("%+v does not end with %+v", w, simple)
			}
			word := text[w.Start:w.End]
			if term := Term(word); len(term) > maxTerm || !utf8.ValidString(term) || Find([]string{term}, word) != 0 {
				t.Fatalf("%q has the term %q", word, term)
			}
		}
		for first := range Words(text) {
			if first != words[0] {
				t.Fatalf("%+v, then %+v", words[0], first)
			}
			break
		}
	})
}
