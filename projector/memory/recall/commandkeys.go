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

// Shape returns the arguments without the paths and texts that differ from run to run.
// An interpreter's script is a part of the command.
func (s *Step) Shape() (shape []string) {
	needsScript := s.IsInterpreter() && !slices.Contains(s.Args, "--test") && !slices.Contains(s.Args, "-m")
	for i, word := range s.EssentialArgs() {
		isOperand := i > 0 && !strings.HasPrefix(word, "-")
		varies := isOperand && (IsPath(word) || strings.ContainsAny(word, `"'`))
		if !varies || needsScript {
			shape = append(shape, word)
		}
		needsScript = needsScript && !isOperand
	}
	return shape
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
