package shell

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// A search is a call of find, read as GNU and BSD read it.
type search struct {
	roots      []argv.Word
	expression expression
	actions    []*action

	minDepth, maxDepth int
	depthFirst         bool // then -prune does nothing
	followsRoots       bool // links among the roots are followed
	followsAll         bool // and so are those below them

	rest    []argv.Word // what is still to be read
	nesting int
	disk    *Disk
	step    Step
}

// An action is -delete, -print or one of the -exec family.
type action struct {
	name    argv.Word
	command []argv.Word
}

// A visit is the evaluation of a search for one file.
type visit struct {
	candidate
	path   string // as find spells it
	action *action
	acts   Truth // whether action is carried out
	pruned bool
}

// An expression returns its value for a file. reached says whether find gets as far as evaluating it.
type expression func(v *visit, reached Truth) Truth

// find traces the actions of a search. The files that each is given are one word, which stands for a [Set] under each root.
func (t *tracer) find(step Step, env state) {
	s := readSearch(step, t.Disk)
	printed := argv.Dynamic
	for _, a := range s.actions {
		found := t.words.add(step.Dir, s.targets(a)...)
		switch a.name {
		case "-print", "-print0":
			printed = string(found)
		case "-delete":
			t.start([]argv.Word{"rm", "--", found}, step.Source, env)
		case "-execdir", "-okdir":
			t.start(fill(a.command, "{}", found), step.Source, env.with(dirKey, argv.Dynamic))
		default:
			t.start(fill(a.command, "{}", found), step.Source, env)
		}
	}
	if len(s.actions) > 1 {
		printed = argv.Dynamic
	}
	t.stdout = printed
}

func readSearch(step Step, disk *Disk) *search {
	s := &search{rest: step.Args, maxDepth: maxPath, disk: disk, step: step}
	for len(s.rest) > 0 && isLeadingFindOption(s.rest[0]) {
		option := s.next()
		s.followsRoots = s.followsRoots || option == "-H"
		s.followsAll = s.followsAll || option == "-L"
	}
	for len(s.rest) > 0 && !s.rest[0].HasPrefix("-") && !s.at("(", "!") {
		s.roots = append(s.roots, s.next())
	}
	if len(s.roots) == 0 {
		s.roots = []argv.Word{"."}
	}
	s.expression = s.readAlternatives()
	if len(s.actions) == 0 {
		s.expression = allOf([]expression{s.expression, s.addAction("-print", nil)})
	}
	return s
}

func isLeadingFindOption(w argv.Word) bool {
	return w.Is("-H", "-L", "-P", "-E", "-X", "-s", "-x", "--") || w.HasPrefix("-O")
}

// targets returns the files on which an action is carried out.
func (s *search) targets(a *action) (targets []Target) {
	for _, spelled := range s.roots {
		for _, root := range s.step.Targets(spelled) {
			if root.Set != nil || !argv.Word(root.Path).IsLiteral() {
				targets = append(targets, Target{Path: filepath.Join(root.Path, argv.Dynamic)})
				continue
			}
			path := s.disk.FollowParent(root.Path)
			namesContents := spelled.HasSuffix("/") || spelled.HasSuffix(".")
			if s.followsRoots || s.followsAll || namesContents {
				path = s.disk.Follow(root.Path)
			}
			test := func(c candidate) (Truth, bool) { return s.test(a, string(spelled), c) }
			targets = append(targets, Target{Sweep: root.Sweep, Set: &Set{Root: path, test: test}})
			if s.followsAll {
				targets = append(targets, s.linkedTargets(a, searchedFolder{path: path, spelled: string(spelled)})...)
			}
		}
	}
	return targets
}

func (s *search) test(a *action, root string, c candidate) (acts Truth, pruned bool) {
	if c.depth < s.minDepth || c.depth > s.maxDepth {
		return No, c.depth > s.maxDepth
	}
	v := visit{candidate: c, path: root, action: a}
	if c.relative != "" {
		v.path = strings.TrimSuffix(root, "/") + "/" + filepath.ToSlash(c.relative)
	}
	s.expression(&v, Yes)
	return v.acts, v.pruned && !s.depthFirst
}

func (s *search) next() (w argv.Word) {
	if len(s.rest) > 0 {
		w, s.rest = s.rest[0], s.rest[1:]
	}
	return w
}

// skip reads the next word if it is one of words.
func (s *search) skip(words ...argv.Word) bool {
	found := s.at(words...)
	if found {
		s.next()
	}
	return found
}

func (s *search) at(words ...argv.Word) bool {
	return len(s.rest) > 0 && s.rest[0].Is(words...)
}

func (s *search) readAlternatives() expression {
	var alternatives []expression
	for more := true; more; more = s.skip("-o", "-or", ",") {
		var terms []expression
		for len(s.rest) > 0 && !s.at("-o", "-or", ",", ")") {
			if !s.skip("-a", "-and") {
				terms = append(terms, s.readTerm())
			}
		}
		alternatives = append(alternatives, not(allOf(terms)))
	}
	return not(allOf(alternatives))
}

func allOf(terms []expression) expression {
	return func(v *visit, reached Truth) Truth {
		value := Yes
		for _, term := range terms {
			value = min(value, term(v, min(reached, value)))
			if value == No {
				break
			}
		}
		return value
	}
}

func not(e expression) expression {
	return func(v *visit, reached Truth) Truth { return e(v, reached).Not() }
}

func constant(value Truth) expression { return func(*visit, Truth) Truth { return value } }

func (s *search) readTerm() expression {
	s.nesting++
	defer func() { s.nesting-- }()
	if s.nesting > maxDepth {
		panic(abort{ErrTooDeep})
	}
	switch primary := s.next(); primary {
	case "!", "-not":
		return not(s.readTerm())
	case "(":
		inner := s.readAlternatives()
		s.skip(")")
		return inner
	case "-delete":
		s.depthFirst = true
		return s.addAction(primary, nil)
	case "-print", "-print0":
		return s.addAction(primary, nil)
	case "-exec", "-execdir", "-ok", "-okdir":
		return s.readExec(primary)
	case "-printf", "-fprint", "-ls":
		if primary != "-ls" {
			s.next()
		}
		return s.addAction(primary, nil)
	case "-prune":
		return func(v *visit, reached Truth) Truth {
			v.pruned = v.pruned || reached == Yes
			return Yes
		}
	case "-mindepth":
		s.minDepth = s.readDepth(0)
	case "-maxdepth":
		s.maxDepth = s.readDepth(maxPath)
	case "-depth", "-d":
		s.depthFirst = true
	case "-follow":
		s.followsAll = true
	case "-regextype":
		s.next()
	case "-xdev", "-mount", "-noleaf", "-true", "-daystart", "-ignore_readdir_race", "-nowarn":
	default:
		return s.readTest(primary)
	}
	return constant(Yes)
}

func (s *search) readDepth(unknown int) int {
	depth, err := strconv.Atoi(string(s.next()))
	if err != nil {
		return unknown
	}
	return depth
}

func (s *search) readExec(primary argv.Word) expression {
	end := execEnd(s.rest)
	if end < 0 { // find runs nothing
		s.rest = nil
		return constant(No)
	}
	command := s.rest[:end]
	s.rest = s.rest[end+1:]
	return allOf([]expression{s.addAction(primary, command), constant(Maybe)})
}

func (s *search) addAction(name argv.Word, command []argv.Word) expression {
	a := &action{name: name, command: command}
	s.actions = append(s.actions, a)
	return func(v *visit, reached Truth) Truth {
		if v.action == a {
			v.acts = max(v.acts, reached)
		}
		return Yes
	}
}
