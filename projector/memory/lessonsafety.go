package memory

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/veto"
)

// A command can be made to succeed by asking less of it. No such change is a lesson.
// These are the words in the names and values of the flags and variables that do so.
var (
	skippingWords = setOf(`accept admin allow allowed bypass continue disable disabled disables exclude except fake force hard husky
		ignore ignored ignores lax lenient loose mock no non omit optional override overwrite permissive relaxed skip
		if stub suppress tolerate transpile unchecked unstable waive without yes yolo zero baseline peer break`)
	securityWords = setOf(`auth cert certs danger dangerous dangerously insecure preload privileged prod production reject root sandbox
		security sign gpgsign system global ssl tls trust trusted unauthenticated unsafe verify hooks`)
	checkWords = setOf(`audit check checks cov coverage error errors fail frozen immutable level lint lints locked pedantic retries
		retry reruns flaky rule rules severity snapshot snapshots strict threshold update fix write maxfail golden
		validate validation vet warn warning warnings werror`)
	narrowingWords = setOf(`bin bins category label unit case changed deselect diff doc example fast quick smoke staged rev
		partial failed failures filter focus grep include last lf lib marker match name only package
		pattern project related run scope select shard short since spec suite tag testcase testsuite workspace`)
	// With these a command does not do its work, or does the same and says more.
	idleWords = setOf(`backtrace co collect debug dry dryrun help info list log loglevel markers print reporter show simulate
		stacktrace tb trace usage verbose version`)

	// The file that a flag with one of these names is no test, whatever it is called.
	settingWords = setOf(`config env import require settings tsconfig`)

	// harmlessOptions have one of those words, and weaken nothing.
	harmlessOptions = textx.LazyRegexp(`(?i)^(` +
		`(--)?no[-_]?(cache|colou?r|daemon|edit|input|interactive|interaction|pager|progress|tty|watch|watchman)(=\w+)?|` +
		`--(run|run-?in-?band|non-?interactive|(import-mode|test-?environment|test-threads)[= ]\w+)|` +
		`(--(colou?r|progress|watch|watchall|watchman|threads)|cgo_enabled|gowork|git_terminal_prompt)=(0|false|off|never)|` +
		`debian_frontend=noninteractive)$`)
	// turnsOff matches a value that switches something off.
	turnsOff = textx.LazyRegexp(`(?i)[= ]["']?(0|false|off|none|never|null|/dev/null)?["']?$`)
	// runsTogether matches the commonest of those words where no break sets them apart.
	runsTogether = textx.LazyRegexp(`(?i)skip|ignor|insecure|noverify|nocheck|nosum|nostrict|^-Dtest=`)

	// A short flag means something else to each program, so only these are known to be harmless.
	harmlessShortFlags = textx.LazyRegexp(`^(-[IL].*|-l\w+|-j\d*|-X\w*|-T|-std=.*|-pthread|` +
		`(cp|mkdir|scp|zip|node|ruby|mocha) -[prR]|go -p(=\d+)?|jest -i|(docker|docker-compose|make) -f|python[\d.]* -m)$`)

	credentialName = textx.LazyRegexp(`(?i)(token|secret|passw(or)?d|passphrase|credential|api.?key|[-_](key|pass|pw|pwd|auth))s?[= ]|` +
		`://[^/\s]+@|authorization|cookie:| (-u|--user) \S+:[^\d\s]|(mysql\w*|sshpass|login) (.* )?-p`)
	remoteURL = textx.LazyRegexp(`://[\w\[]`)
	localURL  = textx.LazyRegexp(`://(localhost|127\.0\.0\.1)([:/]|$)`)
)

var privilegedPrograms = setOf(`sudo doas su pkexec runas`)

// isFitToTell reports whether a step may stand in a lesson, from which an agent will copy all of it.
func isFitToTell(step *recall.Step, policy veto.Policy) bool {
	command := commandLine(step, step.Args)
	isRisky := privilegedPrograms.hasAny(step.Args) || slices.ContainsFunc(slices.Concat(step.Vars, step.Args), dropsSafeguard)
	return !isRisky && !holdsCredential(command) && policy.Check(command).Rule == ""
}

func dropsSafeguard(word string) bool {
	name, _ := splitOption(word)
	parts := partsOf(name)
	isOption := isFlag(word) || recall.IsAssignment(word)
	overrides := slices.Contains(parts, "force") || slices.Contains(parts, "skip")
	return isOption && (overrides || securityWords.hasAny(parts))
}

// holdsCredential reports whether a command has a secret, had one redacted, or names one.
func holdsCredential(command string) bool {
	wasRedacted := strings.Contains(command, normalize.MarkerStart)
	return wasRedacted || credentialName().MatchString(command) || normalize.Redactor{}.FindsIn(command)
}

// isHarmless reports whether an option that was added to a program leaves every check as it was.
// The option is a flag, a flag and its value, or a variable.
func isHarmless(program, option string) bool {
	if option == "--" || harmlessOptions().MatchString(option) {
		return true
	}
	name, value := splitOption(option)
	parts := partsOf(name)
	if !recall.IsPath(value) { // a folder's name is no instruction
		parts = append(parts, partsOf(value)...)
	}
	hasPart := func(words wordSet) bool { return words.hasAny(parts) }
	switch {
	case slices.ContainsFunc([]wordSet{skippingWords, securityWords, checkWords, narrowingWords, idleWords}, hasPart):
		return false
	case turnsOff().MatchString(option), runsTogether().MatchString(option), selectsTests(name, value):
		return false
	case isUnknownShortFlag(program, option), !isPlainValue(value):
		return false
	}
	// A variable such as NODE_OPTIONS holds further flags.
	isHarmful := func(word string) bool { return isFlag(word) && !isHarmless(program, word) }
	return !slices.ContainsFunc(strings.Fields(strings.Trim(value, `"'`)), isHarmful)
}

func isUnknownShortFlag(program, option string) bool {
	flag, _, _ := strings.Cut(option, " ")
	name, _ := splitOption(flag)
	isLong := textx.HasAnyPrefix(name, "--", "-D") || program == "go" && len(name) > len("-pl") // Go's long flags have one dash
	if !isFlag(name) || isLong {
		return false
	}
	return !harmlessShortFlags().MatchString(flag) && !harmlessShortFlags().MatchString(program+" "+flag)
}

// selectsTests reports whether an option names the tests to run.
func selectsTests(name, value string) bool {
	isAboutTests := func(text string) bool { return slices.Contains(purposesOf([]string{text}), "test") }
	if !isFlag(name) {
		return name == "TEST" || name == "TESTS"
	}
	namesTestFile := recall.IsPath(value) && isAboutTests(value) && !settingWords.hasAny(partsOf(name))
	return namesTestFile || value != "" && isAboutTests(name)
}

func splitOption(option string) (name, value string) {
	i := strings.IndexAny(option, "= ")
	if i < 0 {
		return option, ""
	}
	return option[:i], option[i+1:]
}

// isPlainValue reports whether a value is no prose, runs no command and names no other machine.
// An agent may have copied it from a tool's output, which anyone can write.
func isPlainValue(value string) bool {
	const longest = 120
	value = strings.ReplaceAll(value, "$(pwd)", "")
	words := strings.Fields(strings.Trim(value, `"'`))
	isProse := len(words) > 1 && (!isFlag(words[0]) || len(words) > 4)
	runsCommand := strings.Contains(value, "$(") || strings.ContainsAny(value, "`;|&<>")
	isRemote := remoteURL().MatchString(value) && !localURL().MatchString(value)
	isSuspect := isProse || runsCommand || isRemote
	return len(value) <= longest && !isSuspect
}
