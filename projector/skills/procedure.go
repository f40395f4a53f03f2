package skills

import (
	"cmp"
	"slices"
	"strings"
)

const (
	stepWindow  = 4000 // of a project's latest steps
	maxSteps    = 12
	maxExamples = 5 // runs of one procedure that are its sources
	// minSingleTurnSteps is the fewest commands in a procedure that only one turn vouches for.
	minSingleTurnSteps = 3
)

type procedure struct {
	Procedure
	dir          string
	shapes, keys []string
	at           int64
	examples     [][]step // its runs, the latest first
}

// asRunBy returns the procedure as one agent's sessions have it, or nil if they
// do not. With no agent it is that of all.
func (p *procedure) asRunBy(agent string) *procedure {
	if agent == "" {
		return p
	}
	own := slices.DeleteFunc(slices.Clone(p.examples), func(run []step) bool { return !strings.HasPrefix(run[0].session, agent+" ") })
	if len(own) == 0 {
		return nil
	}
	part, _ := procedureOf(p.Project, own)
	part.Agent = agent
	return part
}

// setShapes sets the shape of each command that does some work, and returns in
// how many sessions each shape has succeeded.
func setShapes(sessions [][]step) (sessionsByShape map[string]int) {
	sessionsByShape, byText := map[string]int{}, map[string]string{}
	for _, steps := range sessions {
		succeeded := map[string]bool{}
		for i := range steps {
			s := &steps[i]
			if !s.kind.isCommand() {
				continue
			}
			shape, known := byText[s.text]
			if !known && (s.text == "" || len(workingCalls(s.text)) > 0) {
				shape = shapeOf(s.text)
			}
			s.shape, byText[s.text] = shape, shape
			if s.kind == stepSucceeded && !succeeded[shape] {
				succeeded[shape] = true
				sessionsByShape[shape]++
			}
		}
	}
	return sessionsByShape
}

// runsOf returns the unbroken runs of successful commands in a session's finished turns.
// A read-only command does not break one, nor does a failure that succeeds later in its turn.
func runsOf(steps []step, complete bool, usable func(*step) bool) [][]step {
	var (
		b         = runBuilder{usable: usable}
		turn      []step
		prompt    *step
		learnable = complete // otherwise the first turn's prompt may have been exempt
	)
	for i, s := range steps {
		switch s.kind {
		case stepPrompt, stepExemptPrompt:
			if len(turn) > 0 || s.kind == stepExemptPrompt {
				b.endRun()
			}
			prompt = &steps[i]
			learnable = s.kind == stepPrompt
			turn = nil
		case stepSucceeded, stepFailed:
			if learnable && s.shape != "" {
				s.prompt = prompt
				turn = append(turn, s)
			}
		case stepTurnEnd:
			b.addTurn(turn, i)
			turn = nil
		default:
		}
	}
	b.endRun()
	return b.runs
}

type runBuilder struct {
	usable  func(*step) bool
	runs    [][]step
	current []step
}

func (b *runBuilder) endRun() {
	b.runs = append(b.runs, b.current)
	b.current = nil
}

// addTurn adds the commands of a finished turn.
func (b *runBuilder) addTurn(commands []step, turn int) {
	for i, command := range commands {
		command.turn = turn
		failed := command.kind == stepFailed
		isRetry := func(later step) bool { return later.shape == command.shape && later.kind == stepSucceeded }
		switch {
		case failed && slices.ContainsFunc(commands[i:], isRetry):
		case failed || !b.usable(&command):
			b.endRun()
		case len(b.current) == 0 || b.current[len(b.current)-1].shape != command.shape:
			b.current = append(b.current, command)
		}
	}
}

// procedures returns the stretches of the runs that repeat no command. Those in
// enough sessions come first, the longest first; then those that made up a turn.
func procedures(project string, runs [][]step, minSessions int) (recurring, single []*procedure) {
	found := map[string][][]step{}
	for _, run := range runs {
		for start := range run {
			var shapes []string
			for end := start; end < min(len(run), start+maxSteps) && !slices.Contains(shapes, run[end].shape); end++ {
				shapes = append(shapes, run[end].shape)
				if len(shapes) > 1 {
					name := strings.Join(shapes, " ")
					found[name] = append(found[name], run[start:end+1])
				}
			}
		}
	}
	for _, examples := range found {
		p, latest := procedureOf(project, examples)
		n := len(latest)
		onlyGit := !slices.ContainsFunc(p.Commands, func(c string) bool { return !strings.HasPrefix(c, "git ") })
		switch {
		case onlyGit: // every agent knows git
		case p.Sessions > minSessions, p.Sessions == minSessions && n > 2: // a pair recurs by chance more easily
			recurring = append(recurring, p)
		case n >= minSingleTurnSteps && latest[0].turn == latest[n-1].turn:
			single = append(single, p)
		}
	}
	best := func(a, b *procedure) int {
		return cmp.Or(
			cmp.Compare(len(b.shapes)*b.Sessions, len(a.shapes)*a.Sessions),
			cmp.Compare(b.at, a.at),
			slices.Compare(a.shapes, b.shapes),
		)
	}
	slices.SortFunc(recurring, best)
	slices.SortFunc(single, best)
	return recurring, single
}

func procedureOf(project string, examples [][]step) (p *procedure, latest []step) {
	slices.SortStableFunc(examples, func(a, b []step) int { return cmp.Compare(b[0].at, a[0].at) })
	latest = examples[0]
	p = &procedure{Procedure: Procedure{Project: project}, dir: latest[0].dir, at: latest[0].at, examples: examples}
	for _, s := range latest {
		p.Commands = append(p.Commands, s.text)
		p.shapes = append(p.shapes, s.shape)
	}
	seen := map[string]bool{}
	for _, example := range examples {
		first := example[0]
		if seen[first.session] {
			continue
		}
		seen[first.session] = true
		p.Sessions++
		if p.Sessions > maxExamples {
			continue
		}
		for _, s := range example {
			p.keys = append(p.keys, s.key)
		}
		if first.prompt == nil {
			continue
		}
		request := withoutMemories(first.prompt.text)
		if request != "" {
			p.Prompts = append(p.Prompts, request)
			p.keys = append(p.keys, first.prompt.key)
		}
	}
	return p, latest
}
