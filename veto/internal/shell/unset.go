package shell

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// spelledVariable is variable for a name that the script spells after "$".
func (t *tracer) spelledVariable(name string, in state) string {
	_, known := t.lookUp(name, in)
	seesAllVariables := t.Getenv != nil && !in.has(hiddenVariables)
	isMissing := !known && seesAllVariables && !isShellsOwn(name)
	if isMissing && t.script.neverSets(name) {
		t.script.Unset = cmp.Or(t.script.Unset, name)
		if t.UnsetIsEmpty {
			return ""
		}
	}
	return t.variable(name, in)
}

// isShellsOwn reports whether the shell sets a variable by itself, and does not export it.
func isShellsOwn(name string) bool {
	switch name {
	case "_", "EUID", "HOSTNAME", "LINENO", "MAPFILE", "OLDPWD", "OPTARG", "OSTYPE", "PPID", "REPLY", "SECONDS", "UID":
		return true
	}
	return !syntax.ValidName(name) || strings.HasPrefix(name, "BASH")
}

// neverSets reports whether the text has a name only where it reads the variable.
// That leaves out every way to set one, also those that a tracer does not follow.
func (s *Script) neverSets(name string) bool {
	answer, known := s.neverSet[name]
	if !known {
		answer = onlyReads(s.text, name)
		if s.neverSet == nil {
			s.neverSet = map[string]bool{}
		}
		s.neverSet[name] = answer
	}
	return answer
}

func onlyReads(text, name string) bool {
	for start := 0; ; {
		i := strings.Index(text[start:], name)
		if i < 0 {
			return true
		}
		before, after := text[:start+i], text[start+i+len(name):]
		start += i + len(name)
		continuesName := before != "" && isNameByte(before[len(before)-1])
		isContinued := after != "" && isNameByte(after[0])
		isInLongerName := continuesName || isContinued
		isExpanded := strings.HasSuffix(before, "$") || strings.HasSuffix(before, "${")
		// These follow it in "${name:=value}", and in PowerShell's assignments and loops.
		isAssigned := strings.HasPrefix(strings.TrimLeft(after, " :"), "=") || strings.HasPrefix(after, " in ")
		if !isInLongerName && (!isExpanded || isAssigned) {
			return false
		}
	}
}

func isNameByte(c byte) bool {
	isDigit := c >= '0' && c <= '9'
	return isLetter(c) || isDigit || c == '_'
}
