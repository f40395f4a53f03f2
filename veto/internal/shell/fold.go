package shell

import (
	"math"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

const (
	// foldMark, a Unicode noncharacter, and a number are the word that stands for a fold.
	foldMark = "\ufdd2"

	// keptWords stay in the text at either end of a fold, which is more than a verdict quotes.
	keptWords = 256
)

// A fold is a run of one command's arguments, taken out of a script because
// their syntax tree would take 150 bytes for each.
type fold struct {
	joined string
	ends   []uint32
}

type folds []fold

// fold returns text with the long runs of arguments in its first size bytes
// replaced by one word each. It fails unless that saves half of those bytes.
func (f *folds) fold(text string, size int) (string, bool) {
	cut := strings.LastIndexAny(text[:size], " \t")
	if cut < size/2 {
		return "", false
	}
	stmts, err := statements(syntax.NewParser(syntax.RecoverErrors(math.MaxInt)), text[:cut])
	if err != nil {
		return "", false
	}
	var (
		head   strings.Builder
		copied int
		all    = *f
	)
	args := lastArguments(stmts)
	for len(args) > 0 {
		n := plainRun(text, args)
		if n > 3*keptWords {
			run := args[keptWords : n-keptWords]
			head.WriteString(text[copied:run[0].Pos().Offset()])
			head.WriteString(foldMark + strconv.Itoa(len(all)))
			all, copied = append(all, newFold(run)), int(run[len(run)-1].End().Offset())
		}
		args = args[max(n, 1):]
	}
	// A mark of the script's own could pass for a fold.
	if copied-head.Len() < size/2 || len(*f) == 0 && strings.Contains(text, foldMark) {
		return "", false
	}
	*f = all
	return head.String() + text[copied:], true
}

// lastArguments returns the words of the simple command that stmts end in.
func lastArguments(stmts []*syntax.Stmt) (args []*syntax.Word) {
	for len(stmts) > 0 {
		last := stmts[len(stmts)-1]
		var open string
		// Positions inside backquotes are approximate.
		open, stmts = openBody(last)
		if strings.HasSuffix(open, "`") {
			return nil
		}
		if call, ok := last.Cmd.(*syntax.CallExpr); ok {
			args = call.Args
		}
	}
	return args
}

// plainRun counts the leading words that run no command and have only blanks between them.
func plainRun(text string, args []*syntax.Word) int {
	for i, arg := range args {
		if !isPlain(arg.Parts) || strings.HasPrefix(arg.Lit(), foldMark) || !arg.End().IsValid() ||
			i > 0 && strings.Trim(text[args[i-1].End().Offset():arg.Pos().Offset()], " \t\\\r\n") != "" {
			return i
		}
	}
	return len(args)
}

func isPlain(parts []syntax.WordPart) bool {
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
		case *syntax.DblQuoted:
			if !isPlain(p.Parts) {
				return false
			}
		case *syntax.ParamExp:
			if p.Index != nil || p.Slice != nil || p.Repl != nil || p.Exp != nil {
				return false
			}
		default:
			return false
		}
	}
	return true
}

func newFold(run []*syntax.Word) fold {
	var joined strings.Builder
	ends := make([]uint32, len(run))
	for i, w := range run {
		joined.WriteString(string(resolve(w)))
		ends[i] = uint32(joined.Len())
	}
	return fold{joined.String(), ends}
}

// standsFor returns the fold that w stands for, or nil.
func (f folds) standsFor(w *syntax.Word) *fold {
	if len(f) == 0 {
		return nil
	}
	if number, ok := strings.CutPrefix(w.Lit(), foldMark); ok {
		if i, err := strconv.Atoi(number); err == nil && uint(i) < uint(len(f)) {
			return &f[i]
		}
	}
	return nil
}

// resolveAll resolves a command's words, the folded ones too.
func (f folds) resolveAll(words []*syntax.Word) []argv.Word {
	count := len(words)
	for _, w := range words {
		if run := f.standsFor(w); run != nil {
			count += len(run.ends) - 1
		}
	}
	resolved := make([]argv.Word, 0, count)
	for _, w := range words {
		run := f.standsFor(w)
		if run == nil {
			resolved = append(resolved, resolve(w))
			continue
		}
		var start uint32
		for _, end := range run.ends {
			resolved, start = append(resolved, argv.Word(run.joined[start:end])), end
		}
	}
	return resolved
}
