package veto

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
	"github.com/hookledger/hookledger/veto/internal/shell"
)

// A transfer is a call that puts sources at a destination, as cp and mv do.
type transfer struct {
	sources     []argv.Word
	destination argv.Word
	intoFolder  bool // the destination is a folder, in which each source keeps its name
	parents     bool // and its whole path

	recursive, moves, replacesLinks, keepsExisting bool
}

// transferOptions are those that cp, mv, ln and install share.
const transferOptions argv.Grammar = `-t/--target-directory= -T/--no-target-directory -S/--suffix= --backup? -f/--force
	-i/--interactive --update? --help --version `

// readTransfer reports false if nothing is transferred.
func (a *analysis) readTransfer(args argv.Args) (t transfer, ok bool) {
	t.sources = args.Operands
	t.keepsExisting = args.Last("--no-clobber", "--force", "--interactive").Name == "--no-clobber" ||
		args.Last("--update").Value.HasPrefix("none")
	folder := args.Last("--target-directory")
	switch last := len(t.sources) - 1; {
	case onlyPrints(args):
		return t, false
	case folder.Name != "":
		t.destination, t.intoFolder = folder.Value, true
	case last < 0 || last == 0 && t.sources[0].IsLiteral():
		return t, false
	default:
		t.sources, t.destination = t.sources[:last], t.sources[last]
		t.intoFolder = !args.Has("--no-target-directory") && (last > 1 || a.isFolder(t.destination))
	}
	return t, true
}

func (a *analysis) isFolder(arg argv.Word) bool {
	if !a.site.Local {
		return arg.HasSuffix("/")
	}
	path, known := a.pathOf(arg)
	return known && a.disk.IsDir(path)
}

func (a *analysis) mv(words []argv.Word) {
	if t, ok := a.readTransfer((transferOptions + `-n/--no-clobber`).Parse(words)); ok {
		t.moves, t.replacesLinks = true, true
		a.transfer(t)
	}
}

func (a *analysis) cp(words []argv.Word) {
	const grammar = transferOptions + `-n/--no-clobber -r/--recursive -R -a/--archive --parents --remove-destination`
	args := grammar.Parse(words)
	if t, ok := a.readTransfer(args); ok {
		t.recursive = args.Has("--recursive", "-R", "--archive")
		t.parents, t.replacesLinks = args.Has("--parents"), args.Has("--remove-destination")
		t.keepsExisting = t.keepsExisting || args.Has("--no-clobber") && !args.Has("--interactive") // unlike mv's, its -f does not undo -n
		a.transfer(t)
		if runtime.GOOS == "darwin" && t.recursive { // its cp takes "src/" for the contents
			t.sources = withContents(t.sources)
			a.transfer(t)
		}
	}
}

// withContents respells each source that ends in a slash, for a program that then copies the folder's contents.
func withContents(sources []argv.Word) []argv.Word {
	sources = slices.Clone(sources)
	for i, source := range sources {
		if source.HasSuffix("/") {
			sources[i] += "."
		}
	}
	return sources
}

func (a *analysis) install(words []argv.Word) {
	args := (transferOptions + `-d/--directory -g/--group= -m/--mode= -o/--owner=`).Parse(words)
	if args.Has("--directory") {
		a.mkdir(args.Operands)
		return
	}
	if t, ok := a.readTransfer(args); ok {
		t.replacesLinks = true
		a.transfer(t)
	}
}

func (a *analysis) ln(words []argv.Word) {
	args := (transferOptions + `-n/--no-dereference -h -r/--relative -s/--symbolic`).Parse(words)
	if len(args.Operands) == 1 && !args.Has("--target-directory") {
		args.Operands = append(args.Operands, ".")
	}
	t, ok := a.readTransfer(args)
	if !ok {
		return
	}
	t.replacesLinks, t.keepsExisting = true, !args.Has("--force", "-F")
	if args.Has("--no-dereference", "-h") {
		a.put(t, t.destination, shell.Target{})
	}
	a.transfer(t)
	a.link(t, args)
}

// link remembers where the links of ln lead, in case the call goes on to destroy a file through one.
func (a *analysis) link(t transfer, args argv.Args) {
	if path, known := a.pathOf(t.destination); known && args.Has("--no-dereference", "-h") {
		isLink := a.disk.Follow(path) != a.disk.FollowParent(path)
		t.intoFolder = t.intoFolder && !isLink
	}
	for _, arg := range t.sources {
		target, knowsTarget := a.pathOf(arg)
		path, knowsPath := a.pathOf(t.destinationOf(arg, shell.Target{Path: target}))
		if !knowsTarget || !knowsPath {
			continue
		}
		if args.Has("--symbolic") && !args.Has("--relative") {
			target = shell.Absolute(filepath.Dir(a.disk.FollowParent(path)), string(arg))
		}
		if !t.keepsExisting || !a.disk.Exists(path) {
			a.disk.Link(path, target)
		}
	}
}

func (a *analysis) scp(words []argv.Word) {
	args := argv.Grammar(`-c= -F= -i= -J= -l= -o= -P= -S=`).Parse(words)
	t, ok := a.readTransfer(argv.Args{Operands: args.Operands})
	if !ok {
		return
	}
	t.recursive = args.Has("-r")
	if isRemote(t.destination) {
		a.touch(effect{action: Read, recursive: t.recursive}, t.sources...)
		return
	}
	t.sources = withoutHosts(t.sources)
	a.transfer(t)
}

// isRemote reports whether scp or rsync takes an argument for HOST:PATH. One letter is a drive.
func isRemote(arg argv.Word) bool {
	host, _, found := strings.Cut(string(arg), ":")
	return found && len(host) > 1 && !strings.Contains(host, "/")
}

// withoutHosts puts each remote path in an unknown folder.
func withoutHosts(sources []argv.Word) (paths []argv.Word) {
	for _, source := range sources {
		if isRemote(source) {
			_, path, _ := strings.Cut(string(source), ":")
			source = argv.Word(argv.Dynamic + "/" + strings.ReplaceAll(path, "*", argv.Dynamic))
		}
		paths = append(paths, source)
	}
	return paths
}

func (a *analysis) transfer(t transfer) {
	if len(t.sources) == 0 { // the one unknown argument may be several
		a.put(t, t.destination, shell.Target{})
	}
	for _, arg := range t.sources {
		a.touch(effect{action: Read, recursive: t.recursive || t.moves}, arg)
		if t.moves {
			a.touch(effect{action: Delete, recursive: true, onLink: true, lossless: t.destination != "/dev/null"}, arg)
		}
		for _, source := range a.step.Targets(arg) {
			destination := t.destinationOf(arg, source)
			a.put(t, destination, source)
			a.putUnseen(t, destination, source)
			if t.moves {
				a.move(source, destination)
			}
			mayBeSeveral := source.Set != nil || !argv.Word(source.Path).IsLiteral()
			if t.moves && mayBeSeveral && !t.keepsExisting { // two may end up under one name
				a.touchTarget(effect{action: Overwrite, onLink: true, guessed: true}, source)
			}
		}
	}
}

func (t transfer) destinationOf(arg argv.Word, source shell.Target) argv.Word {
	switch {
	case !t.intoFolder:
		return t.destination
	case source.Set != nil:
		return t.destination + "/" + argv.Dynamic
	case t.parents:
		return t.destination + "/" + arg
	}
	return t.destination + "/" + argv.Word(filepath.Base(source.Path))
}

// put notes what a source replaces at its destination.
func (a *analysis) put(t transfer, destination argv.Word, source shell.Target) {
	e := effect{action: Overwrite, onLink: t.replacesLinks}
	if t.keepsExisting {
		e.action = Write
	}
	if t.recursive && a.isFolder(destination) {
		e.recursive, e.onLink = true, false
		e.selects = a.hasCounterpart(destination, source)
	}
	a.touch(e, destination)
}

// putUnseen is put for a source whose files are not there yet, as when the call first clones or unpacks them.
func (a *analysis) putUnseen(t transfer, destination argv.Word, source shell.Target) {
	if t.keepsExisting || source.Set != nil || !argv.Word(source.Path).IsLiteral() {
		return
	}
	anyOfItsFiles := effect{action: Overwrite, recursive: true, guessed: true}
	isUnmatchedGlob := source.Matched && !a.disk.Exists(source.Path)
	switch {
	case isUnmatchedGlob && t.intoFolder:
		a.touch(anyOfItsFiles, t.destination)
	case t.recursive && a.isFolder(destination) && len(a.disk.Names(source.Path)) == 0:
		a.touch(anyOfItsFiles, destination)
	}
}

// hasCounterpart returns a test of whether a file in the destination folder has one of its name in the source folder.
func (a *analysis) hasCounterpart(destination argv.Word, source shell.Target) func(string) shell.Truth {
	folder, _ := a.pathOf(destination)
	folder = a.disk.Follow(folder)
	isKnown := source.Path != "" && argv.Word(source.Path).IsLiteral()
	return func(file string) shell.Truth {
		rest, isInside := shell.Below(folder, file)
		if !isKnown || !isInside {
			return shell.Maybe
		}
		return shell.TruthOf(a.disk.Exists(shell.Absolute(source.Path, rest)))
	}
}

// move remembers where a file has gone, in case the call goes on to destroy it there.
func (a *analysis) move(source shell.Target, destination argv.Word) {
	to, known := a.pathOf(destination)
	known = known && source.Set == nil && argv.Word(source.Path).IsLiteral()
	if !known || !a.disk.Move(a.disk.FollowParent(source.Path), a.disk.FollowParent(to)) {
		a.movedOutOfSight = append(a.movedOutOfSight, source)
	}
}
