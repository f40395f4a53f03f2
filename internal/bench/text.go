package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
)

const commonWords = `the to and a of in is it that for this with on not be we test file so now when error
but use fix add from code run can function should change new if all are one then return value check
make update call type data build user config request server read write only before after does still
why how please remove move rename keep handle missing empty failing slow cache query index table column
migration schema token session login order cart price total invoice payment retry timeout queue worker
parser route handler client response header import export module package version branch commit merge
deploy docker script lint format log debug trace memory leak race lock thread async stream buffer page
button form layout style render state hook event message email search filter sort limit offset date`

// vocabulary is ordered from the most common word to the rarest.
var vocabulary = sync.OnceValue(func() []string {
	words, r := strings.Fields(commonWords), rand.New(rand.NewPCG(1, 1))
	starts := strings.Fields("b c d f g h j k l m n p r s t v w br ch cl dr fl gr pl pr sh st tr")
	vowels := strings.Fields("a e i o u a e i ai ea ou")
	ends := []string{"", "", "", "n", "r", "t", "l", "s", "ng", "ck", "nt", "st"}
	for len(words) < 30_000 {
		var word string
		for range 2 + r.IntN(2) {
			word += pick(r, starts...) + pick(r, vowels...)
		}
		words = append(words, word+pick(r, ends...))
	}
	return words
})

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// A writer makes up text.
type writer struct{ *rand.Rand }

// ranked picks below n by Zipf's law: each number's share is about 1/number.
func (w writer) ranked(n int) int { return min(int(math.Pow(float64(n+1), w.Float64()))-1, n-1) }

// about returns a number that is as likely to be above typical as below, and now and then far above.
func (w writer) about(typical int) int {
	return min(1+int(float64(typical)*math.Exp(w.NormFloat64()*0.9)), 40*typical)
}

func (w writer) word() string { return vocabulary()[w.ranked(len(vocabulary()))] }

// noun passes over the words that are only grammar.
func (w writer) noun() string { return vocabulary()[70+w.ranked(3000)] }

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func (w writer) identifier() string { return w.noun() + capital(w.noun()) }

func (w writer) prose(words int) string {
	var b strings.Builder
	for left := 0; words > 0; words-- {
		word := w.word()
		switch {
		case left == 0:
			word, left = capital(word), 5+w.IntN(14)
		case w.IntN(25) == 0:
			word = "`" + w.identifier() + "`"
		case w.IntN(600) == 0:
			word = pick(w.Rand, "café", "naïve", "数据库", "設定", "→", "Größe")
		}
		b.WriteString(word)
		left--
		if left > 0 && words > 1 {
			b.WriteByte(' ')
		} else {
			b.WriteString(pick(w.Rand, ". ", ". ", ". ", ".\n\n"))
		}
	}
	return strings.TrimSpace(b.String())
}

func (w writer) lines(n int, line func() string) string {
	var b strings.Builder
	for range n {
		b.WriteString(line() + "\n")
	}
	return b.String()
}

func (w writer) codeLine() string {
	switch w.IntN(7) {
	case 0:
		return fmt.Sprintf("func %s(%s string) error {", w.identifier(), w.noun())
	case 1:
		return fmt.Sprintf("\tif %s == nil {", w.noun())
	case 2:
		return fmt.Sprintf("\t\treturn fmt.Errorf(\"%s %s: %%w\", err)", w.word(), w.noun())
	case 3:
		return "\t// " + w.prose(6)
	case 4:
		return "\t}"
	}
	return fmt.Sprintf("\t%s := %s.%s(%d)", w.noun(), w.noun(), capital(w.identifier()), w.ranked(500))
}

func (w writer) hex(digits int) string {
	return fmt.Sprintf("%016x%016x", w.Uint64(), w.Uint64())[:digits]
}

func (w writer) uuid() string {
	return w.hex(8) + "-" + w.hex(4) + "-4" + w.hex(3) + "-a" + w.hex(3) + "-" + w.hex(12)
}
