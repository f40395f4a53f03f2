package rescue

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func wantDenial(t *testing.T, err error, because string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), because) {
		t.Errorf("Keep = %v; want a denial because %s", err, because)
	}
}

func TestTooMuchIsDeniedUnlessPermitted(t *testing.T) {
	d := newDesk(t, fmt.Sprintf("git init -q .; mkdir d; echo a >d/a; dd if=/dev/zero of=d/large bs=1 count=1 seek=%d", MaxCall))
	wantDenial(t, d.keep(false, deletesTree("d")), "too large")
	wantDenial(t, d.keep(false, overwrites("d/large")), "too large")
	wantDenial(t, d.keep(false, deletesUnknown), "too large")
	if d.objects() > 0 {
		t.Error("a denied call was copied")
	}
	d.must(d.keep(false, overwritesUnknown))
	d.must(d.keep(true, deletesTree("d")))
	if got := d.kept(); got != "d/a" || len(d.reported) != 2 {
		t.Errorf("kept %q, and reported %v", got, d.reported)
	}
}

func TestAnUnknownDeleteOutsideARepositoryIsKeptOrDenied(t *testing.T) {
	d := newDesk(t, "echo a >a")
	d.sparse("large", MaxPrecautionSize)
	if !d.wouldCopy(deletesUnknown) {
		t.Error("a folder that is past the limit of a guess is not kept")
	}
	d.sparse("large", MaxCall)
	wantDenial(t, d.keep(false, deletesUnknown), "name the files instead")
	d.must(d.keep(false, overwritesUnknown))
}

func TestTooSlowIsDeniedUnlessPermitted(t *testing.T) {
	d := newDesk(t, committedRepo+"echo n >src/new")
	var deleted, overwritten, permitted error
	// Keep answers without waiting for the copying, which must end before the folder is removed.
	synctest.Test(t, func(*testing.T) {
		d.Keeper.Deadline = time.Now()
		deleted = d.keep(false, deletesTree("src"))
		overwritten = d.keep(false, overwrites("src/new"))
		permitted = d.keep(true, deletesTree("src"))
	})
	wantDenial(t, deleted, "takes more than")
	wantDenial(t, overwritten, "takes more than")
	d.must(permitted)
}

func TestAnUnwritableCacheDeniesOnlyADelete(t *testing.T) {
	d := newDesk(t, committedRepo+"echo n >new; touch ~/.cache")
	wantDenial(t, d.keep(false, deletes("new")), "cannot be written")
	d.must(d.keep(false, overwrites("new")))
	d.must(d.keep(false, deletes("src/a"))) // git has it
	d.must(d.keep(true, deletes("new")))
}

func TestAnExcludedPathIsNeitherCopiedNorOverwritten(t *testing.T) {
	d := newDesk(t, "mkdir d; echo 1 >d/secret; echo 2 >d/plain")
	d.Excluded = func(path string) bool { return filepath.Base(path) == "secret" }
	d.must(d.keep(false, deletesTree("d"), deletes("d/secret")))
	if got := d.kept(); got != "d/plain" || d.objects() != 1 {
		t.Errorf("kept %q in %d objects", got, d.objects())
	}
	d.Excluded = func(string) bool { return true }
	d.sh("echo 3 >d/plain")
	if steps := d.restore(d.history()); steps[0].Action != Refuse {
		t.Errorf("the action is %s", steps[0].Action)
	}
}

func TestACacheInTheRepositoryIsPassedOver(t *testing.T) {
	d := newDesk(t, "git init -q .; echo n >new")
	d.env["XDG_CACHE_HOME"] = filepath.Join(d.dir, "cache")
	d.Store = Find(d.Getenv, d.UserHome)
	d.must(d.keep(false, deletes("new")))
	if _, err := os.Stat(d.env["XDG_CACHE_HOME"]); err == nil || d.kept() != "new" {
		t.Errorf("kept %q; the cache in the repository: %v", d.kept(), err)
	}
}

func TestCopiesArePrivateAndStoredOnceWhileSweepsRun(t *testing.T) {
	const hooks = 8
	d := newDesk(t, "for i in 0 1 2 3 4 5 6 7; do echo same >f$i; done; chmod 666 f*")
	var group sync.WaitGroup
	for i := range hooks {
		group.Go(func() {
			err := d.keep(false, deletes(fmt.Sprint("f", i)))
			sweepErr := d.Store.Erase(t.Context(), func(Version) bool { return false })
			if err != nil || sweepErr != nil {
				t.Error(err, sweepErr)
			}
		})
	}
	group.Wait()
	if len(d.history()) != hooks || d.objects() != 1 {
		t.Errorf("%d copies in %d objects", len(d.history()), d.objects())
	}
	d.must(filepath.Walk(filepath.Dir(d.Store.Dir()), func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is %s", path, info.Mode())
		}
		return err
	}))
}

func TestCopiesLapseOldestFirst(t *testing.T) {
	d, now := newDesk(t, "for f in stale old middle new; do echo $f >$f; done"), time.Now()
	// Each claims to be a third of the store, and a little more.
	save := func(name string, age time.Duration) {
		f := &file{Copy: Copy{Path: filepath.Join(d.dir, name), Size: MaxStore/3 + 1}}
		record := &Call{KeptAt: now.Add(-age)}
		unlock, err := d.Store.begin(t.Context(), record, []*file{f})
		d.must(err)
		d.must(f.copyTo(t.Context(), d.Store.Dir()))
		record.Copies = []Copy{{Path: f.Path, Hash: f.Hash, Size: MaxStore/3 + 1}}
		d.must(record.create(d.Store.Dir()))
		unlock()
		d.must(d.Store.Lapse(t.Context(), now))
	}
	expect := func(want string) {
		t.Helper()
		if got := d.kept(); got != want || d.objects() != len(strings.Fields(want)) {
			t.Errorf("kept %q in %d objects, want %q", got, d.objects(), want)
		}
	}
	save("stale", MaxAge+time.Hour)
	expect("")
	save("old", 3*time.Hour)
	save("middle", 2*time.Hour)
	expect("middle old")
	save("new", time.Hour)
	expect("middle new")
	d.must(d.Store.Lapse(t.Context(), now.Add(MaxAge)))
	expect("")
}

func TestWhatACrashLeavesIsPassedOverAndSwept(t *testing.T) {
	d := newDesk(t, "echo a >a")
	d.must(d.keep(false, deletes("a")))
	d.sh(`cd ~/.cache/hookledger/rescue 2>/dev/null || cd ~/Library/Caches/hookledger/rescue
for object in objects/*; do : >$object; done; echo half >objects/new-1
for record in calls/*; do printf '{"copies":[{"pa' >$record; done`)
	d.must(d.keep(false, deletes("a")))
	d.must(d.Store.Erase(t.Context(), func(Version) bool { return false }))
	d.sh("rm a")
	d.restore(d.history())
	if got := d.sh("cat a"); got != "a\n" || d.objects() != 1 {
		t.Errorf("restored %q, with %d objects", got, d.objects())
	}
}
