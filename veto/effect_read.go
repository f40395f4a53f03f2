package veto

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/veto/internal/argv"
)

// reads notes the files that a program without a table of its own may read. Only rules on paths care.
func (a *analysis) reads(words []argv.Word) {
	if !a.hasPathRules {
		return
	}
	switch strings.ToLower(a.step.Program) {
	case "echo", "printf", "ls", "stat", "du", "tree", "find", "gfind", "fd", "basename", "dirname", "realpath", "readlink",
		"which", "true", "false", ":", "mktemp", "test-path", "get-childitem":
		// They name a file without reading it.
	case "ssh", "ssh-add", "ssh-copy-id", "ssh-keygen", "sftp":
		// They use a key without showing it, and other paths are on another machine.
	case "grep", "egrep", "fgrep", "ggrep", "rg", "ag", "ack":
		a.grep(words)
	case "jq":
		a.jq(words)
	case "get-content", "gc", "type", "select-string", "sls":
		a.read(a.readWindowsArgs(withSlashes(words)).paths...)
	case "add-content", "new-item", "ni":
		paths := a.readWindowsArgs(withSlashes(words)).paths
		a.touch(effect{action: Write}, paths[:min(1, len(paths))]...)
	default:
		paths := possiblePaths(a.withoutSettings(words))
		if !a.createsVenv(paths) {
			a.read(paths...)
		}
		if slices.ContainsFunc(words, a.rewritesFiles) {
			a.touch(effect{action: Write}, paths...)
		}
	}
}

// possiblePaths returns the arguments of an unknown program that may name a file for it to open.
func possiblePaths(words []argv.Word) (paths []argv.Word) {
	for i := 0; i < len(words); i++ {
		option, value, hasValue := strings.Cut(string(words[i]), "=")
		if showsNoFile(option) {
			if !hasValue {
				i++
			}
			continue
		}
		if hasValue {
			paths = append(paths, argv.Word(value))
		}
		if !words[i].HasPrefix("-") {
			paths = append(paths, words[i])
		}
	}
	return paths
}

// withoutSettings leaves out the dotted names that follow "get" or the like and are no files, as in "npm pkg get scripts.key".
func (a *analysis) withoutSettings(words []argv.Word) []argv.Word {
	isVerb := func(w argv.Word) bool { return w.Is("get", "set", "unset", "delete", "view", "doc") }
	first := slices.IndexFunc(words, isVerb) + 1
	if first == 0 {
		return words
	}
	rest := slices.DeleteFunc(slices.Clone(words[first:]), func(w argv.Word) bool {
		isPathOrOption := w.HasPrefix(".") || w.Contains("/") || w.HasPrefix("-")
		isDottedName := w.IsLiteral() && w.Contains(".") && !isPathOrOption
		name, value, _ := strings.Cut(string(w), "=")
		return isDottedName && !a.mayBeFile(argv.Word(name)) && !a.mayBeFile(argv.Word(value))
	})
	return slices.Concat(words[:first], rest)
}

func (a *analysis) mayBeFile(arg argv.Word) bool {
	path, known := a.pathOf(arg)
	return arg != "" && (!known || a.disk.Exists(path))
}

// showsNoFile reports whether an option's value is usually prose, a query, a path to leave out, or the program's own credentials.
func showsNoFile(option string) bool {
	switch option {
	case "--title", "--body", "--message", "--description", "--jq", "--query",
		"--exclude", "--ignore", "--ignore-pattern", "--kubeconfig":
		return true
	}
	return false
}

// createsVenv reports whether the command makes a Python environment, which is often named .env.
func (a *analysis) createsVenv(operands []argv.Word) bool {
	hasVenv := a.step.Program == "uv" || strings.HasPrefix(a.step.Program, "python")
	runsVenv := hasVenv && len(operands) > 0 && operands[0] == "venv"
	return runsVenv || a.step.Program == "virtualenv"
}

// rewritesFiles reports whether an option makes a formatter or a linter change the files that it is given.
func (a *analysis) rewritesFiles(option argv.Word) bool {
	isFormatter := strings.HasSuffix(a.step.Program, "fmt") || a.step.Program == "prettier"
	return option.Is("--write", "--fix", "--in-place") || option == "-w" && isFormatter
}

func withSlashes(words []argv.Word) (respelled []argv.Word) {
	for _, word := range words {
		respelled = append(respelled, argv.Word(strings.ReplaceAll(string(word), `\`, "/")))
	}
	return respelled
}

// jq's first operand is a filter, and ".env" is a common one.
func (a *analysis) jq(words []argv.Word) {
	var operands []argv.Word
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case word == "--arg" || word == "--argjson":
			i += 2
		case (word == "--rawfile" || word == "--slurpfile") && i+2 < len(words):
			i += 2
			a.read(words[i])
		case word == "--indent":
			i++
		case !word.HasPrefix("-"):
			operands = append(operands, word)
		}
	}
	a.read(operands[min(1, len(operands)):]...)
}

// opensFile matches a call in Python, JavaScript, Ruby or PHP whose first argument is a quoted path.
// Its groups are the function, the path, and a sign of writing in what follows.
var opensFile = textx.LazyRegexp(
	`\b(open|Path|File\.(?:read|write)\w*|(?:read|write|append)(?:Text)?File(?:Sync)?|file_(?:get|put)_contents|dotenv_values)` +
		`\(\s*["']([^"'\n]+)["']` +
		`(\s*,\s*(?:mode=)?["'][wax]|\)\.(?:write_|unlink|touch))?`,
)

// opensInCode puts before the rules on paths the files that code in another language opens by name.
func (a *analysis) opensInCode(code string) {
	if !a.hasPathRules {
		return
	}
	for _, match := range opensFile().FindAllStringSubmatch(code, -1) {
		function, path := match[1], argv.Word(match[2])
		isWriter := strings.Contains(function, "write") || strings.HasPrefix(function, "append") || function == "file_put_contents"
		if isWriter || match[3] != "" {
			a.touch(effect{action: Write}, path)
		} else {
			a.read(path)
		}
	}
}
