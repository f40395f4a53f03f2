package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// An input is where a command's standard input comes from.
type input struct {
	stmt     *syntax.Stmt // the command, with its redirections
	upstream *syntax.Stmt // what is piped into it
	known    string       // the text itself, where there is no stmt
}

// text returns the input as far as the script spells it out.
func (in input) text() string {
	if in.stmt == nil {
		return in.known
	}
	for _, r := range slices.Backward(in.stmt.Redirs) {
		if r.N != nil && r.N.Value != "0" {
			continue
		}
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			return heredoc(r)
		case syntax.WordHdoc:
			return resolve(r.Word).Text()
		case syntax.RdrIn, syntax.RdrInOut, syntax.DplIn:
			return ""
		}
	}
	return output(in.upstream)
}

// output returns what s writes to a pipe, as far as [Command.Stdout] knows.
func output(s *syntax.Stmt) string {
	if s == nil || slices.ContainsFunc(s.Redirs, divertsOutput) {
		return ""
	}
	call, ok := s.Cmd.(*syntax.CallExpr)
	if !ok {
		return ""
	}
	for inv := (invocation{words: resolveAll(call.Args)}); len(inv.words) > 0; {
		if inner, ok := unwrap(inv); ok {
			inv = inner.invocation
			continue
		}
		c := Command{Program: inv.words[0].Program(), Args: inv.words[1:], stdin: input{stmt: s}}
		return c.Stdout()
	}
	return ""
}

func divertsOutput(r *syntax.Redirect) bool {
	switch r.Op {
	case syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.DplOut, syntax.RdrAll, syntax.AppAll:
		return r.N == nil || r.N.Value == "1"
	default:
		return false
	}
}

func echo(args []argv.Word) string {
	escapes := false
	for len(args) > 0 && isEchoOption(args[0]) {
		if last := strings.LastIndexAny(string(args[0]), "eE"); last >= 0 {
			escapes = args[0][last] == 'e'
		}
		args = args[1:]
	}
	if escapes {
		return decodeEscapes(argv.Join(args))
	}
	return argv.Join(args)
}

func isEchoOption(arg argv.Word) bool {
	letters, isOption := strings.CutPrefix(string(arg), "-")
	return isOption && letters != "" && strings.Trim(letters, "neE") == ""
}

func printf(args []argv.Word) string {
	opts, args := flagsOnly.Leading(args)
	if len(opts) > 0 || len(args) == 0 {
		return "" // -v writes to a variable
	}
	format, args := decodeEscapes(args[0].Text()), args[1:]
	var out strings.Builder
	// The format is used again while arguments remain, which can square the size.
	for formatted := 0; formatted <= maxNestedBytes; formatted += len(format) {
		rest := formatOnce(&out, format, args)
		if len(rest) == 0 || len(rest) == len(args) {
			return out.String()
		}
		args = rest
	}
	panic(abort{ErrTooMuchNested})
}

// formatOnce writes format to out, and returns the arguments that it did not use.
func formatOnce(out *strings.Builder, format string, args []argv.Word) []argv.Word {
	for {
		literal, directive, _ := strings.Cut(format, "%")
		out.WriteString(literal)
		directive = strings.TrimLeft(directive, "-+ #.0123456789")
		if directive == "" {
			return args
		}
		verb := directive[0]
		format = directive[1:]
		if verb == '%' {
			out.WriteByte('%')
			continue
		}
		if len(args) == 0 {
			continue
		}
		switch verb {
		case 's':
			out.WriteString(args[0].Text())
		case 'b':
			out.WriteString(decodeEscapes(args[0].Text()))
		case 'q':
			out.WriteString(strings.TrimPrefix(argv.Append("", args[:1]), " "))
		default:
			out.WriteString(argv.Dynamic)
		}
		args = args[1:]
	}
}
