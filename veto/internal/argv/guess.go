package argv

import (
	"strings"
	"unicode"
)

// CutSubcommand reports whether args select subcommand, which may be several
// words, in a program whose grammar is unknown. It returns what follows. Options
// may come before and between the words, each with or without a value.
func CutSubcommand(args []Word, subcommand string) (rest []Word, ok bool) {
	for want := range strings.FieldsSeq(subcommand) {
		for mayBeValue := false; ; args = args[1:] {
			if len(args) == 0 {
				return nil, false
			}
			arg := args[0]
			if string(arg) == want {
				break
			}
			// A toolchain, as in "cargo +nightly", stands where an option does.
			if !mayBeValue && !arg.HasPrefix("-") && !arg.HasPrefix("+") {
				return nil, false
			}
			mayBeValue = arg.HasPrefix("-") && arg != "--" && !arg.Contains("=")
		}
		args = args[1:]
	}
	return args, true
}

// HasFlag reports whether flag is among args, before any "--", in a program
// whose grammar is unknown: alone, with "=value", or as a letter in a bundle.
func HasFlag(args []Word, flag string) bool {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		name, _, _ := strings.Cut(string(arg), "=")
		inBundle := len(flag) == 2 && isBundle(name) && strings.Contains(name, flag[1:])
		if string(arg) == flag || name == flag || inBundle {
			return true
		}
	}
	return false
}

func isBundle(s string) bool {
	letters, ok := strings.CutPrefix(s, "-")
	return ok && !strings.ContainsFunc(letters, func(r rune) bool {
		isAlphanumeric := unicode.IsLetter(r) || unicode.IsDigit(r)
		return r > unicode.MaxASCII || !isAlphanumeric
	})
}
