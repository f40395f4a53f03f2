package recall

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// The keys of a step are short hashes by which a lesson recognizes it. Events store them, so none may change.

// ExactKey is the same for two runs of one command in one folder.
func (s *Step) ExactKey() string { return s.key("exact"+s.Dir, s.EssentialArgs()) }

// ShapeKey is the same for two runs of one command on different files.
func (s *Step) ShapeKey() string { return s.key("shape", s.Shape()) }

// ProgramKey is the same for any two runs of one program in one environment.
func (s *Step) ProgramKey() string { return s.key("program", s.Args[:1]) }

// FlagKey is the same for any two runs of one program and subcommand with one flag, whatever its value.
func (s *Step) FlagKey(flag string) string {
	const longestCommand = 3 // words, as in "gh pr diff"
	command := s.Args[:min(len(s.Args), longestCommand)]
	end := slices.IndexFunc(command[1:], func(word string) bool { return strings.HasPrefix(word, "-") || isData(word) })
	if end >= 0 {
		command = command[:1+end]
	}
	name, _, _ := strings.Cut(flag, "=")
	return s.key("flag", slices.Concat(command, []string{name}))
}

// PartKeys returns the ProgramKey, and the FlagKey of each flag.
func (s *Step) PartKeys() []string {
	keys := []string{s.ProgramKey()}
	for _, arg := range s.Args[1:] {
		if strings.HasPrefix(arg, "-") {
			keys = append(keys, s.FlagKey(arg))
		}
	}
	return keys
}

func (s *Step) key(kind string, args []string) string {
	fields := slices.Concat([]string{kind}, s.Setup, slices.Sorted(slices.Values(s.Vars)), args)
	return strconv.FormatUint(xxhash.Sum64String(strings.Join(fields, "\x00")), 36)
}

// EssentialArgs returns the arguments without the flags that only change how much is printed.
func (s *Step) EssentialArgs() []string {
	return slices.Concat(s.Args[:1], slices.DeleteFunc(slices.Clone(s.Args[1:]), isVerbosity))
}

func isVerbosity(word string) bool {
	return slices.Contains([]string{"-v", "-vv", "-vvv", "-q", "--verbose", "--quiet", "--silent"}, word)
}

// Shape returns the arguments without the paths, texts, numbers and names of tests that differ from run to run.
// An interpreter's script is a part of the command.
func (s *Step) Shape() (shape []string) {
	needsScript := s.IsInterpreter() && !slices.Contains(s.Args, "--test") && !slices.Contains(s.Args, "-m")
	args := s.EssentialArgs()
	for i, word := range args {
		isOperand := i > 0 && !strings.HasPrefix(word, "-")
		varies := isOperand && (isData(word) || slices.Contains([]string{"-k", "-run", "-t", "--grep"}, args[i-1]))
		if !varies || needsScript {
			shape = append(shape, word)
		}
		needsScript = needsScript && !isOperand
	}
	return shape
}

func isData(word string) bool {
	isNumber := strings.Trim(word, "0123456789") == ""
	return isNumber || IsPath(word) || strings.ContainsAny(word, `"'`)
}

// IsInterpreter reports whether the step's program runs scripts.
func (s *Step) IsInterpreter() bool {
	name := strings.TrimRight(s.Program(), "0123456789.")
	return slices.Contains([]string{"bash", "bun", "deno", "node", "perl", "php", "python", "ruby", "sh", "ts-node", "tsx"}, name)
}

// IsPath reports whether a word looks like the name of a file or folder.
func IsPath(word string) bool {
	_, extension, _ := strings.Cut(word, ".")
	hasExtension := strings.Trim(extension, "0123456789.") != ""
	return strings.ContainsAny(word, `/\`) || hasExtension || word == "."
}
