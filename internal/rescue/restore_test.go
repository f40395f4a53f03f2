package rescue

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAFolderComesBackExactly(t *testing.T) {
	d := newDesk(t, committedRepo+`mkdir -p d/private; chmod 700 d/private; cd d; echo p >private/p; : >empty
printf '\0\377\r\n' >binary; echo x >run; chmod 750 run; echo r >readonly; chmod 444 readonly
ln -s run link; ln -s nowhere dangling; ln -s private folderlink; echo n >'new
line'; echo q >'"-q'`)
	if runtime.GOOS == "linux" {
		d.sh(`echo b >"d/$(printf 'not\377utf8')"`)
	}
	want := snapshot(t, filepath.Join(d.dir, "d"))
	d.must(d.keep(false, deletesTree("d")))
	d.sh("rm -rf d")
	d.restore(d.history().Latest())
	if diff := cmp.Diff(want, snapshot(t, filepath.Join(d.dir, "d"))); diff != "" {
		t.Error(diff)
	}
}

func TestADeletedRepositoryComesBackWithItsHistory(t *testing.T) {
	d := newDesk(t, "mkdir r; cd r; "+committedRepo+"git gc -q; echo wip >src/a")
	d.must(d.keep(false, deletesTree("r")))
	d.sh("rm -rf r")
	versions := d.history().Latest()
	d.restore(versions)
	if got := d.sh("cd r; git fsck; git log --format=%s; git status --short"); got != "first\n M src/a\n" {
		t.Errorf("git says %q", got)
	}
	d.sh("cd r; git commit -qam second")
	d.restore(versions)
	if got := d.sh("cd r; git log --format=%s; git status --short"); got != "second\nfirst\n" {
		t.Errorf("after a second restore git says %q", got)
	}
}

func TestWhatARestoreOverwritesIsKeptFirst(t *testing.T) {
	d := newDesk(t, "echo first >f")
	d.must(d.keep(false, overwrites("f")))
	d.sh("echo second >f")
	for _, want := range []string{"first\n", "second\n"} {
		d.restore(d.history().Latest())
		if got := d.sh("cat f"); got != want {
			t.Errorf("f is %q, want %q", got, want)
		}
	}
}

func TestTheEarliestVersionMayBeGits(t *testing.T) {
	d := newDesk(t, committedRepo)
	for _, edit := range []string{"echo 1 >src/a", "echo 22 >src/a"} {
		d.must(d.keep(false, overwrites("src/a")))
		d.sh(edit)
	}
	d.restore(d.history().Earliest())
	if got := d.sh("cat src/a"); got != "a\n" {
		t.Errorf("src/a is %q", got)
	}
}

func TestCommittedFilesComeFromTheirOwnRepositories(t *testing.T) {
	d := newDesk(t, committedRepo+`: >src/empty; printf 'x blob 1\n\0' >src/odd; echo gone >src/gone; git add .; git commit -qm more
git init -q r; cd r; echo inner >f; git add f; git commit -qm inner`)
	d.must(d.keep(false, deletesTree("src"), deletes("r/f")))
	d.sh(`rm -rf r/f src/* .git/objects/$(git rev-parse HEAD:src/gone | sed 's,..,&/,')`)
	d.restore(d.history())
	if got := d.sh("ls src; cat r/f src/*"); got != "a\nb\nempty\nodd\ninner\na\nb\nx blob 1\n\x00" {
		t.Errorf("the files are %q", got)
	}
}

func TestAPrecautionDoesNotHideTheCopyBeforeIt(t *testing.T) {
	d := newDesk(t, committedRepo+"echo work >f")
	d.must(d.keep(false, overwrites("f")))
	d.sh("echo junk >f")
	d.must(d.keep(false, deletesUnknown))
	d.restore(d.history().Latest())
	if got := d.sh("cat f"); got != "work\n" {
		t.Errorf("f is %q", got)
	}
}

func TestARestoreGoesThroughNoLinkAndDeletesNothing(t *testing.T) {
	d := newDesk(t, "mkdir d elsewhere; for f in d/f link folder; do echo kept >$f; done; echo other >elsewhere/f")
	d.must(d.keep(false, deletesTree("d"), deletes("link"), deletes("folder")))
	d.sh("rm -r d link folder; ln -s elsewhere d; ln -s elsewhere/f link; mkdir folder; echo new >folder/new")
	var actions []Action
	for _, step := range d.restore(d.history().Latest()) {
		actions = append(actions, step.Action)
	}
	if diff := cmp.Diff([]Action{Refuse, Refuse, Overwrite}, actions); diff != "" {
		t.Error(diff)
	}
	if got := d.sh("cat elsewhere/f folder/new link"); got != "other\nnew\nkept\n" {
		t.Errorf("the files are %q", got)
	}
}

func TestADamagedCopyIsMadeAgain(t *testing.T) {
	d := newDesk(t, "echo work >f")
	d.must(d.keep(false, overwrites("f")))
	d.must(os.WriteFile(objectPath(d.Store.Dir(), d.history()[0].Hash), make([]byte, len("work\n")), 0o600))
	d.must(d.keep(false, deletes("f")))
	d.sh("rm f")
	if steps := d.restore(d.history().Latest()); steps[0].Err != nil || d.sh("cat f") != "work\n" {
		t.Errorf("the step is %+v", steps[0])
	}
}

func TestADamagedCopyIsNotRestored(t *testing.T) {
	d := newDesk(t, "echo work >f")
	d.must(d.keep(false, overwrites("f")))
	d.sh("echo later >f")
	d.must(os.WriteFile(objectPath(d.Store.Dir(), d.history()[0].Hash), []byte("wxrk\n"), 0o600))
	if steps := d.restore(d.history()); !errors.Is(steps[0].Err, errDamaged) || d.sh("cat f") != "later\n" {
		t.Errorf("the step is %+v", steps[0])
	}
}
