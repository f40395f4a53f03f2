package shell

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// A Target is what an argument names as a path.
type Target struct {
	// Path is not cleaned. It is absolute, unless it starts with [argv.Dynamic].
	// It is empty if Set is not nil.
	Path string
	// Matched says that a glob gave the path, and that the script does not also spell it out.
	Matched bool
	// Sweep is the glob, if any, that gave the path by taking everything in a folder.
	Sweep Sweep

	Set *Set
}

// A Sweep is a glob such as "~/*".
type Sweep struct {
	Folder  string
	Matches int
}

// provenance remembers where the words of a script came from. They stay plain text, and so
// pass through variables, wrappers and nested scripts.
type provenance struct {
	spelled map[argv.Word]bool
	matched map[argv.Word]Sweep
	groups  []group
}

// A group is several targets that one word stands for.
type group struct {
	targets []Target
	dir     string // where they were listed
}

// groupMark starts a dynamic word that stands for several targets, and is followed by their number
// and by Dynamic.
const groupMark = argv.Dynamic + "\ufdd3"

// WithWildcards returns a path with "*" for each part that is unknown.
func WithWildcards(path string) string {
	for {
		before, number, isGroup := strings.Cut(path, groupMark)
		if !isGroup {
			return strings.ReplaceAll(path, argv.Dynamic, "*")
		}
		path = before + strings.TrimLeft(number, "0123456789")
	}
}

func (p *provenance) noteSpelled(w argv.Word) {
	if p.spelled == nil {
		p.spelled = map[argv.Word]bool{}
	}
	p.spelled[w] = true
}

func (p *provenance) noteMatched(w argv.Word, sweep Sweep) {
	if p.matched == nil {
		p.matched = map[argv.Word]Sweep{}
	}
	p.matched[w] = cmp.Or(sweep, p.matched[w])
}

// add returns a word that stands for targets, which were listed in dir.
func (p *provenance) add(dir string, targets ...Target) argv.Word {
	p.groups = append(p.groups, group{targets, dir})
	return argv.Word(groupMark + strconv.Itoa(len(p.groups)-1) + argv.Dynamic)
}

func (p *provenance) group(w argv.Word) (group, bool) {
	number, isGroup := strings.CutPrefix(strings.TrimSuffix(string(w), argv.Dynamic), groupMark)
	i, err := strconv.Atoi(number)
	isIndex := err == nil && i >= 0 && i < len(p.groups)
	if !isGroup || !isIndex {
		return group{}, false
	}
	return p.groups[i], true
}

// anyOf returns one word that stands for all of words.
func (t *tracer) anyOf(words []argv.Word, in state) argv.Word {
	if len(words) == 1 {
		return words[0]
	}
	step := Step{Dir: in[dirKey], tracer: t}
	var targets []Target
	for _, w := range words {
		targets = append(targets, step.Targets(w)...)
		if len(targets) > maxSteps {
			return argv.Dynamic
		}
	}
	return t.words.add(step.Dir, targets...)
}

// NewStep returns a step outside any script, for a tool that is given its paths directly.
func NewStep(start Start, source string, deadline time.Time) Step {
	script := &Script{parser: parser{deadline: deadline}}
	return Step{Source: source, Dir: start.Dir, tracer: &tracer{Start: start, script: script}}
}

// Targets returns what an argument names. An empty one names nothing.
func (s Step) Targets(w argv.Word) []Target {
	abortAfter(s.tracer.script.parser.deadline)
	words := &s.tracer.words
	g, isGroup := words.group(w)
	switch {
	case isGroup && g.dir != s.Dir && argv.Word(s.Dir).IsLiteral(): // relative names mean other files here
		return append(slices.Clone(g.targets), Target{Path: argv.Dynamic})
	case isGroup || w == "":
		return g.targets
	}
	sweep, matched := words.matched[w]
	return []Target{{Path: s.absolute(w), Matched: matched && !words.spelled[w], Sweep: sweep}}
}

// Glob expands a pattern for a program that does so itself.
func (s Step) Glob(w argv.Word) []argv.Word {
	f := field{text: []byte(w), pattern: []byte(w), hasVariable: true}
	delete(s.tracer.words.spelled, w)
	return s.tracer.glob(f, state{dirKey: s.Dir, globstar: "on"})
}

// In returns s as it would run in another folder.
func (s Step) In(dir argv.Word) Step {
	s.Dir = s.absolute(dir)
	return s
}

func (s Step) absolute(w argv.Word) string {
	if w.HasPrefix(argv.Dynamic) {
		return string(w)
	}
	return Absolute(s.Dir, string(w))
}

// A Set is the files at and below a folder that pass a test, such as find's.
// It is never listed, because the folder may be huge.
type Set struct {
	Root string // absolute, with links resolved
	// test says whether a file is selected, and whether what is below it is passed over.
	test func(c candidate) (selected Truth, pruned bool)
}

// A candidate is a file that a Set may hold.
type candidate struct {
	relative string // to the root, which is ""
	depth    int
	isDir    bool
	info     func() fs.FileInfo // gives nil for a file that is only supposed
}

// Has reports whether the set holds a file. With inFolders, it is enough that it holds a folder above the file.
func (s *Set) Has(disk *Disk, path string, isDir, inFolders bool) Truth {
	relative, isInside := Below(s.Root, path)
	if !isInside {
		return No
	}
	held := No
	c := candidate{}
	c.info = func() fs.FileInfo { return disk.Lstat(filepath.Join(s.Root, c.relative)) }
	rest := relative
	for {
		isLast := rest == ""
		c.isDir = !isLast || isDir
		selected, pruned := s.test(c)
		if isLast || inFolders {
			held = max(held, selected)
		}
		if isLast || pruned || held == Yes {
			return held
		}
		var name string
		name, rest, _ = strings.Cut(rest, string(filepath.Separator))
		c.relative = filepath.Join(c.relative, name)
		c.depth++
	}
}

// Below returns path relative to dir, and reports whether it is dir or lies inside it. Both must be clean.
func Below(dir, path string) (relative string, ok bool) {
	if path == dir {
		return "", true
	}
	return strings.CutPrefix(path, trimSeparators(dir)+string(filepath.Separator))
}
