package importer_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
)

func TestSessionsThatAreReadAtOnceGiveWhatEachDoesAlone(t *testing.T) {
	t.Parallel()
	together, apart := newWorld(t), newWorld(t)
	const sessions = 40 // more than are read ahead
	for n := range sessions {
		name := fmt.Sprintf("s%02d", n)
		text := strings.ReplaceAll(claudeTurn(name, n+1, ""), "make ", "API_KEY=hunter22x make ")
		together.write("history/"+name+".jsonl", text)
		apart.load(apart.write(name+".jsonl", text))
	}
	if n := together.load(filepath.Join(together.dir, "history")); n.Transcripts != sessions || n.Stored != len(apart.events()) {
		t.Errorf("counts = %+v", n)
	}
	if diff := gocmp.Diff(apart.story(), together.story()); diff != "" {
		t.Errorf("-apart +together:\n%s", diff)
	}
	together.loadsNothing(filepath.Join(together.dir, "history"))
}
