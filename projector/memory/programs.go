package memory

import (
	"slices"
	"strings"
	"sync"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/memory/recall"
)

// What is known of programs, for lessons.

// A wordSet reports whether it has a word.
type wordSet func(word string) bool

// setOf builds a set at its first use, since the full program is also a hook.
func setOf(words string) wordSet {
	sorted := sync.OnceValue(func() []string { return slices.Sorted(strings.FieldsSeq(words)) })
	return func(word string) bool {
		_, found := slices.BinarySearch(sorted(), word)
		return found
	}
}

func (has wordSet) hasAny(words []string) bool { return slices.ContainsFunc(words, has) }

var (
	// An inspecting program fails when what it looks for is not there, which teaches nothing.
	inspectingPrograms = setOf(`[ ag awk cat cmp column command curl cut date df diff dir du echo env exit false fd file find findstr grep
		head hookledger jq less ls lsof nl pgrep ping printenv printf ps pwd rg sed sleep sort stat tail tee test tr tree true type
		uniq wc where which whoami get-childitem get-content get-item select-object select-string test-path foreach-object where-object`)
	inspectingGitCommands = setOf(`blame branch cat-file check-ignore describe diff grep log ls-files ls-tree
		remote rev-list rev-parse show status`)

	writingPrograms = setOf(`apply_patch chmod chown cp dd del dos2unix install kill killall ln mkdir mv patch pkill rm rmdir rsync scp
		service systemctl tar touch truncate unzip wget black prettier rustfmt
		add-content copy-item move-item new-item out-file remove-item set-content stop-process`)
	// writingVerbs are subcommands and scripts that change files, packages or services.
	writingVerbs = setOf(`add am apply build checkout cherry-pick ci clean clone codegen commit config configure create download ensurepip
		fetch fix fmt format gen generate get i init install link lock login merge migrate mv prune pull rebase rebuild reinstall
		remove require reset restart restore revert rm seed set setup start stash switch sync tidy
		uninstall up update upgrade vendor venv`)
	stateVerbs       = setOf(`apply close commit down merge migrate push restart rollback send stop`)
	destructiveWords = setOf(`delete destroy discard drop prune purge remove reset rm truncate uninstall wipe`)
	readingVerbs     = setOf(`diff list logs ls show status view`)
	writingFlags     = setOf(`--fix --write --in-place -delete`)

	// purposes are the words in which people ask for a program or a subcommand.
	purposes = map[string]wordSet{
		"test":   setOf(`test tests pytest unittest tox jest vitest mocha playwright cypress rspec spec phpunit ctest nextest`),
		"build":  setOf(`build compile make cmake ninja tsc gcc clang javac webpack`),
		"lint":   setOf(`lint eslint ruff flake8 pylint clippy vet rubocop mypy pyright`),
		"format": setOf(`format fmt gofmt prettier black`),
		"deploy": setOf(`deploy publish release`),
		"start":  setOf(`start serve dev`),
	}
)

// onlyInspects reports whether a step's program is one that looks at things.
func onlyInspects(step *recall.Step) bool {
	if step.Program() == "git" {
		return inspectingGitCommands.hasAny(subcommandsOf(step))
	}
	return inspectingPrograms(step.Program())
}

// subcommandsOf returns a step's first few arguments that are neither flags nor paths.
func subcommandsOf(step *recall.Step) (words []string) {
	for _, word := range step.Args[1:] {
		if !isFlag(word) && !recall.IsPath(word) && len(words) < 3 {
			words = append(words, word)
		}
	}
	return words
}

func isFlag(word string) bool { return strings.HasPrefix(word, "-") }

func isOperand(word string) bool { return !isFlag(word) }

// changesThings reports whether a step plainly writes files, installs something or starts a service.
func changesThings(step *recall.Step) bool {
	program, args := step.Program(), step.Args[1:]
	hasFlag := func(prefixes ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return textx.HasAnyPrefix(arg, prefixes...) })
	}
	switch {
	case slices.ContainsFunc(step.OutputFiles, isLastingFile), writingFlags.hasAny(args):
		return true
	case program == "sudo", program == "xargs":
		return true
	case program == "tee":
		return slices.ContainsFunc(args, func(arg string) bool { return !isFlag(arg) && isLastingFile(arg) })
	case program == "sed", program == "perl":
		return hasFlag("-i", "-pi", "-0pi", "-Ei")
	case program == "curl":
		return hasFlag("-o", "-O", "--output", "-Lo", "-LO")
	case program == "find":
		return hasFlag("-exec")
	case onlyInspects(step):
		return false
	case step.IsInterpreter() && (step.Heredoc || hasFlag("-c", "-e")):
		return true // a script that the agent wrote on the spot, which is a common way to edit
	case runsUnknownScript(step):
		return true
	case program == "gofmt", program == "goimports":
		return hasFlag("-w")
	case len(args) == 0 && slices.Contains([]string{"bundle", "make", "yarn"}, program):
		return true // alone, these install or build
	}
	hasVerb := func(subcommand string) bool { return writingVerbs.hasAny(strings.Split(subcommand, ":")) }
	return writingPrograms(program) || slices.ContainsFunc(subcommandsOf(step), hasVerb)
}

// runsUnknownScript reports whether a step runs a script whose name does not say that it is a check.
func runsUnknownScript(step *recall.Step) bool {
	bare := withoutLauncher(step)
	isScript := scriptName().MatchString(bare.Program())
	if bare.IsInterpreter() && len(bare.Args) > 1 {
		isScript = scriptName().MatchString(bare.Args[1])
	}
	return isScript && !isCheck(step)
}

var scriptName = textx.LazyRegexp(`\.(sh|bash|ps1|py|rb|pl|[cm]?[jt]s)$`)

// changesState reports whether a step acts on files, history or a service in a way that a second run does not undo.
func changesState(step *recall.Step) bool {
	bare := withoutLauncher(step)
	words := strings.Split(strings.Join(subcommandsOf(&bare), ":"), ":")
	hasVerb := stateVerbs.hasAny(words) || destructiveWords.hasAny(words)
	return hasVerb || bare.Program() == "git" || writingPrograms(bare.Program()) || slices.Contains(checkPurposes(step), "deploy")
}

// isStaticCheck reports whether a step judges code without running it.
func isStaticCheck(step *recall.Step) bool {
	bare := withoutLauncher(step)
	names := append(subcommandsOf(&bare), bare.Program())
	found := checkPurposes(step)
	return slices.Contains(found, "lint") || slices.Contains(found, "format") || staticCheckName().MatchString(strings.Join(names, " "))
}

var staticCheckName = textx.LazyRegexp(`lint\b|\wcheck\b|type-check|\b(audit|biome)\b`)

// onlyReads reports whether a step's subcommand shows something, as in "gh pr diff".
func onlyReads(step *recall.Step) bool {
	return readingVerbs.hasAny(subcommandsOf(step)) && !isCheck(step) && !changesState(step)
}

// isLastingFile reports whether output that goes to a file is more than a log.
func isLastingFile(name string) bool {
	return !textx.HasAnyPrefix(strings.ToLower(name), "/dev/", "/tmp/", "nul", "$null") && !strings.HasSuffix(name, ".log")
}

// purposesOf returns what some words of a command are for, in order.
func purposesOf(words []string) (found []string) {
	parts := partsOf(strings.Join(words, " "))
	for purpose, names := range purposes {
		if names.hasAny(parts) {
			found = append(found, purpose)
		}
	}
	slices.Sort(found)
	return found
}

// partsOf splits names at punctuation and at capitals: "-DskipTests" has dskip and tests.
func partsOf(text string) []string {
	return strings.Fields(strings.ToLower(wordBreak().ReplaceAllString(text, "$1 $2")))
}

var wordBreak = textx.LazyRegexp(`([a-z])([A-Z])|[^A-Za-z0-9]+`)
