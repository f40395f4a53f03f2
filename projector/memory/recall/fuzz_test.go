package recall

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"
)

// answers are all that a file gives.
type answers struct {
	notes    []Entry
	postings []Postings
	vectors  [][]byte
}

func ask(path string, content []byte) (a answers, err error) {
	if err := os.WriteFile(path, content, 0o600); err != nil {
		return a, err
	}
	f, err := OpenIndex(path)
	if err != nil {
		return a, err
	}
	defer f.Close()
	f.Standing(func(n Entry) { a.notes = append(a.notes, n) })
	for number := range f.Len() {
		a.notes = append(a.notes, f.Entry(number))
	}
	for _, term := range TermsOf("pnpm postgres") {
		a.postings = append(a.postings, slices.Clone(f.Postings(term)))
	}
	a.vectors = f.Vectors("e")
	return a, f.Err
}

// A damaged file says so, or else answers as it did before.
func FuzzDamage(f *testing.F) {
	path := filepath.Join(f.TempDir(), "index")
	whole := BuildIndex([]Entry{
		{ID: "a", Type: "preference", Text: "Always use pnpm", Date: time.UnixMilli(2), Standing: true},
		{ID: "b", Type: "fact", Text: "The database is Postgres", Date: time.UnixMilli(1)},
	}, Vectors{Embedder: "e", Rows: [][]byte{{1, 2}, {3, 4}}})
	want, err := ask(path, whole)
	if err != nil || len(want.notes) != 3 || !reflect.DeepEqual(want.vectors, [][]byte{{1, 2}, {3, 4}}) {
		f.Fatalf("the whole file gives %+v, %v", want, err)
	}
	for at := range whole {
		f.Add(uint16(at), []byte{^whole[at]}, uint16(0))
	}
	f.Add(uint16(0), []byte{}, uint16(1))
	f.Fuzz(func(t *testing.T, at uint16, damage []byte, cut uint16) {
		content := slices.Clone(whole)
		copy(content[int(at)%len(content):], damage)
		got, err := ask(path, content[:len(content)-int(cut)%len(content)])
		if !errors.Is(err, ErrCorrupt) && !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v\nwant %+v", got, err, want)
		}
	})
}
