package memory

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/memory/recall"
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
		retry reruns flaky rule rules severity snapshot snapshots strict threshold update fix write maxfail golden validate validation vet warn warning warnings werror`)
	narrowingWords = setOf(`bin bins case changed deselect diff doc example fast quick smoke staged rev partial failed failures filter focus grep include last lf lib marker match name only package
		pattern project related run scope select shard short since spec suite tag testcase testsuite workspace`)
	// With these a command does not do its work, or does the same and says more.
	idleWords = setOf(`backtrace co collect debug dry dryrun help info list log loglevel markers print reporter show simulate
		stacktrace tb trace usage verbose version`)

	// harmlessOptions have one of those words, and weaken nothing.
	harmlessOptions = regexp.MustCompile(`(?i)^(` +
		`(--)?no[-_]?(cache|colou?r|daemon|edit|input|interactive|interaction|pager|progress|tty|watch|watchman)(=\w+)?|` +
		`--(run|run-?in-?band|non-?interactive|import-mode=\w+)|` +
		`(--(colou?r|progress|watch|watchall|watchman|threads)|cgo_enabled|gowork|git_terminal_prompt)=(0|false|off|never)|` +
		`debian_frontend=noninteractive)$`)
	// turnsOff matches a value that switches something off, or gives a compiler the flags that silence it.
	turnsOff = regexp.MustCompile(`(?i:[= ]["']?(0|false|off|none|never|null|/dev/null)?["']?$)|[= "']-(A|Wno|w\b|fpermissive)`)
	// runsTogether matches the commonest of those words where no break sets them apart.
	runsTogether = regexp.MustCompile(`(?i)skip|ignor|insecure|noverify|nocheck|nosum|nostrict|^-Dtest=`)

	// A short flag means something else to each program, so only these are known to be harmless.
	harmlessShortFlags = regexp.MustCompile(`^(-[IL].*|-l\w+|-j\d*|-X\w*|-T|-std=.*|-pthread|` +
		`(cp|mkdir|scp|zip|node|ruby|mocha) -[prR]|go -p(=\d+)?|jest -i|(docker|docker-compose|make) -f|python[\d.]* -m)$`)

	credentialName = regexp.MustCompile(`(?i)(token|secret|passw(or)?d|passphrase|credential|api.?key|[-_](key|pass|pw|pwd|auth))s?[= ]|` +
		`://[^/\s]+@|authorization|cookie:| (-u|--user) \S+:[^\d\s]|(mysql\w*|sshpass|login) (.* )?-p`)
	remoteURL = regexp.MustCompile(`://[\w\[]`)
	localURL  = regexp.MustCompile(`://(localhost|127\.0\.0\.1)([:/]|$)`)
)

// holdsCredential reports whether a command has a secret, had one redacted, or names one.
func holdsCredential(command string) bool {
	return strings.Contains(command, normalize.MarkerStart) || credentialName.MatchString(command) || normalize.Redactor{}.FindsIn(command)
}

// isHarmless reports whether an option that was added to a program leaves every check as it was.
// The option is a flag, a flag and its value, or a variable.
func isHarmless(program, option string) bool {
	if option == "--" || harmlessOptions.MatchString(option) {
		return true
	}
	name, value := splitOption(option)
	isShort := isFlag(name) && !strings.HasPrefix(name, "--") && !strings.HasPrefix(name, "-D") && (len(name) <= 4 || program != "go")
	if isShort {
		flag, _, _ := strings.Cut(option, " ")
		if !harmlessShortFlags.MatchString(flag) && !harmlessShortFlags.MatchString(program+" "+flag) {
			return false
		}
	}
	// Part of a path is no instruction, nor is the name of an environment.
	parts := partsOf(name)
	if !recall.IsPath(value) || strings.ContainsAny(value, "-= ") && isFlag(strings.Trim(value, `"'`)) {
		parts = append(parts, partsOf(value)...)
	}
	for _, words := range []wordSet{skippingWords, securityWords, checkWords, narrowingWords, idleWords} {
		if words.hasAny(parts) {
			return false
		}
	}
	selectsTests := isFlag(name) && value != "" && slices.Contains(purposesOf([]string{name}), "test") && !strings.Contains(name, "-threads") ||
		name == "TEST" || name == "TESTS"
	return !selectsTests && !turnsOff.MatchString(option) && !runsTogether.MatchString(option) && isPlainValue(value)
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
	isRemote := remoteURL.MatchString(value) && !localURL.MatchString(value)
	return len(value) <= longest && !isProse && !runsCommand && !isRemote
}
