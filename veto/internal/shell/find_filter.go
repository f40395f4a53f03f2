package shell

import (
	"io/fs"
	"path"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/pattern"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// readTest reads one of find's tests. One that is not understood may hold for any file.
func (s *search) readTest(primary argv.Word) expression {
	switch primary {
	case "-false":
		return constant(No)
	case "-empty":
		return fileTest(func(info fs.FileInfo) Truth {
			if info.IsDir() {
				return No // an empty folder holds nothing to lose
			}
			return TruthOf(info.Size() == 0)
		})
	case "-readable", "-writable", "-executable", "-nouser", "-nogroup", "-quit":
		return constant(Maybe)
	}
	if !primary.HasPrefix("-") {
		return constant(Maybe)
	}
	value := s.next()
	if !value.IsLiteral() {
		return constant(Maybe)
	}
	var mode pattern.Mode
	if primary.HasPrefix("-i") {
		mode = pattern.NoGlobCase
	}
	switch primary {
	case "-name", "-iname":
		matches := Matcher(string(value), mode)
		return func(v *visit, _ Truth) Truth { return TruthOf(matches(path.Base(v.path))) }
	case "-path", "-ipath", "-wholename", "-iwholename":
		matches := Matcher(string(value), mode)
		return func(v *visit, _ Truth) Truth { return TruthOf(matches(v.path)) }
	case "-type":
		return func(v *visit, _ Truth) Truth { return hasType(v.candidate, value) }
	case "-mtime":
		return ageTest(string(value), 24*time.Hour)
	case "-mmin":
		return ageTest(string(value), time.Minute)
	case "-size":
		return sizeTest(string(value))
	}
	return constant(Maybe)
}

func hasType(c candidate, letters argv.Word) Truth {
	if c.isDir {
		return TruthOf(letters.Contains("d"))
	}
	if info := c.info(); info != nil && info.Mode()&fs.ModeSymlink != 0 {
		return TruthOf(letters.Contains("l"))
	}
	return TruthOf(letters.Contains("f"))
}

// fileTest looks at the file itself, so it is undecided for one that is only supposed.
func fileTest(test func(fs.FileInfo) Truth) expression {
	return func(v *visit, _ Truth) Truth {
		if info := v.info(); info != nil {
			return test(info)
		}
		return Maybe
	}
}

// ageTest leaves a margin of one unit, within which GNU and BSD round differently.
func ageTest(limit string, unit time.Duration) expression {
	return fileTest(func(info fs.FileInfo) Truth {
		age := int64(time.Since(info.ModTime()) / unit)
		if value := compare(age, limit); value == compare(age+1, limit) {
			return value
		}
		return Maybe
	})
}

func sizeTest(limit string) expression {
	number := strings.TrimRight(limit, "bckMG")
	unit := int64(512)
	switch limit[len(number):] {
	case "c":
		unit = 1
	case "k":
		unit = 1 << 10
	case "M":
		unit = 1 << 20
	case "G":
		unit = 1 << 30
	}
	return fileTest(func(info fs.FileInfo) Truth { return compare((info.Size()+unit-1)/unit, number) })
}

// compare holds n against "+N", "-N" or "N".
func compare(n int64, limit string) Truth {
	bound, err := strconv.ParseInt(strings.TrimLeft(limit, "+-"), 10, 64)
	switch {
	case err != nil:
		return Maybe
	case limit[0] == '+':
		return TruthOf(n > bound)
	case limit[0] == '-':
		return TruthOf(n < bound)
	}
	return TruthOf(n == bound)
}
