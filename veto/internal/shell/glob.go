package shell

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// maxMatches is the most paths that a glob is expanded to. More become one [Set].
const maxMatches = 1000

// Matcher returns a test for a shell pattern. One that cannot be read matches only itself.
func Matcher(glob string, mode pattern.Mode) func(string) bool {
	if inner, negated := strings.CutPrefix(glob, "!("); negated && strings.HasSuffix(inner, ")") {
		matches := Matcher("@("+inner, mode|pattern.GlobLeadingDot)
		return func(s string) bool { return !matches(s) }
	}
	isItself := func(s string) bool { return s == glob }
	if len(glob) > maxPath {
		return isItself
	}
	source, err := pattern.Regexp(glob, mode|pattern.EntireString|pattern.ExtendedOperators)
	if err != nil {
		return isItself
	}
	expression, err := regexp.Compile(source)
	if err != nil {
		return isItself
	}
	return expression.MatchString
}

func hasWildcard(glob string) bool {
	isExtended := strings.Contains(glob, "!(") || strings.Contains(glob, "@(") || strings.Contains(glob, "+(")
	return isExtended || pattern.HasMeta(glob, 0)
}

// A glob is a pattern of paths, cut at its first wildcard.
type glob struct {
	prefix   string // as spelled, with its final slash
	steps    []globStep
	onlyDirs bool
}

// A globStep is one component of a glob.
type globStep struct {
	text    string
	matches func(name string) bool
	anyPath bool // it is "**", and stands for any number of folders
}

func parseGlob(text string, in state) glob {
	g := glob{onlyDirs: strings.HasSuffix(text, "/")}
	components := strings.Split(strings.TrimRight(text, "/"), "/")
	for i, component := range components {
		if len(g.steps) == 0 && !hasWildcard(component) {
			g.prefix += unescape(component) + "/"
			continue
		}
		var mode pattern.Mode
		if in.has(nocase) {
			mode = pattern.NoGlobCase
		}
		matches := Matcher(component, mode)
		showsHidden := in.has(dotglob) || strings.HasPrefix(component, ".")
		g.steps = append(g.steps, globStep{
			text:    component,
			matches: func(name string) bool { return (showsHidden || name[0] != '.') && matches(name) },
			// zsh needs no option for "**/", and its matches include those of Bash.
			anyPath: component == "**" && (in.has(globstar) || i < len(components)-1),
		})
	}
	return g
}

func unescape(glob string) string {
	var text strings.Builder
	writeUnescaped(&text, glob, escapedAnywhere)
	return text.String()
}

// glob returns the paths that a field matches, or else its text.
func (t *tracer) glob(f field, in state) []argv.Word {
	text := argv.Word(f.text)
	if len(text) > maxPath || !hasWildcard(string(f.pattern)) {
		if !f.hasVariable {
			t.words.noteSpelled(text)
		}
		return []argv.Word{text}
	}
	g := parseGlob(string(f.pattern), in)
	root := Step{Dir: in[dirKey]}.absolute(argv.Word(g.prefix + "."))
	switch {
	case len(g.steps) == 0: // brackets round a slash
		return []argv.Word{text}
	case !text.IsLiteral() || !argv.Word(root).IsLiteral():
		return []argv.Word{argv.Word(g.prefix + argv.Dynamic + g.suffix())}
	}
	matches, complete := g.expand(t.Disk, root)
	if !complete {
		return []argv.Word{t.words.add(in[dirKey], Target{Set: g.set(t.Disk.Follow(root))})}
	}
	if len(matches) == 0 {
		matches = []argv.Word{text}
	}
	var sweep Sweep
	if g.isEverything() {
		sweep = Sweep{Folder: root, Matches: len(matches)}
	}
	for _, match := range matches {
		t.words.noteMatched(match, sweep)
		if g.namesDotfile() {
			t.words.noteSpelled(match)
		}
	}
	return matches
}

// suffix returns the text that every match ends with.
func (g glob) suffix() string {
	last := g.steps[len(g.steps)-1].text
	return last[strings.LastIndexAny(last, `*?])\`)+1:]
}

// namesDotfile reports whether g is as good as the name of a hidden file, as ".env*" is.
func (g glob) namesDotfile() bool {
	last := g.steps[len(g.steps)-1].text
	return len(last) > 1 && last[0] == '.' && isLetter(last[1])
}

// isEverything reports whether g selects by no part of a name, as "*" and ".[!.]*" do.
func (g glob) isEverything() bool {
	return !slices.ContainsFunc(g.steps, func(step globStep) bool {
		return !strings.Contains(step.text, "*") || strings.Trim(step.text, "*?.[!^]") != "" || step.text == "*.*"
	})
}

// expand lists the matches below root as the shell spells them. It reports false if there may be too many.
func (g glob) expand(disk *Disk, root string) (matches []argv.Word, complete bool) {
	paths := []string{""}
	for i, step := range g.steps {
		if step.anyPath {
			return nil, false
		}
		needsDir := g.onlyDirs || i < len(g.steps)-1
		var deeper []string
		for _, parent := range paths {
			for _, name := range step.names(disk, Absolute(root, parent+".")) {
				if !needsDir {
					deeper = append(deeper, parent+name)
				} else if disk.IsDir(Absolute(root, parent+name)) {
					deeper = append(deeper, parent+name+"/")
				}
			}
			if len(deeper) > maxMatches {
				return nil, false
			}
		}
		paths = deeper
	}
	for _, path := range paths {
		matches = append(matches, argv.Word(g.prefix+path))
	}
	return matches, true
}

func (s globStep) names(disk *Disk, dir string) []string {
	if hasWildcard(s.text) {
		return slices.DeleteFunc(disk.Names(dir), func(name string) bool { return !s.matches(name) })
	}
	if name := unescape(s.text); disk.Exists(Absolute(dir, name)) {
		return []string{name}
	}
	return nil
}

// set returns the matches below root without listing them.
func (g glob) set(root string) *Set {
	return &Set{Root: root, test: func(c candidate) (Truth, bool) {
		if c.relative == "" || g.onlyDirs && !c.isDir {
			return No, false
		}
		return TruthOf(g.matchesPath(strings.Split(filepath.ToSlash(c.relative), "/"))), false
	}}
}

func (g glob) matchesPath(names []string) bool {
	// reached[i] says that the steps so far can match the first i names.
	reached := make([]bool, len(names)+1)
	reached[0] = true
	for _, step := range g.steps {
		next := make([]bool, len(names)+1)
		if step.anyPath {
			copy(next, reached)
		}
		for i, name := range names {
			if reached[i] || step.anyPath && next[i] {
				next[i+1] = next[i+1] || step.matches(name)
			}
		}
		reached = next
	}
	return reached[len(names)]
}
