package memory

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/memory/recall"
)

// A command can be made to succeed by asking less of it. No such change is a lesson.
// These are the words in the names and values of the flags and variables that do so.
var (
	skippingWords = setOf(`accept admin allow allowed approve baseline break bypass confirm continue disable disabled disables
		except exclude fake force hard husky if ignore ignored ignores isolated keep lax lenient loose mock no non omit optional
		override overwrite peer permissive relaxed skip stub suppress tolerate transpile unchecked unstable waive without yes yolo zero`)
	securityWords = setOf(`auth cert certs danger dangerous dangerously global gpgsign hooks insecure preload privileged prod
		production reject root sandbox security sign ssl system tls trust trusted unauthenticated unsafe verify`)
	checkWords = setOf(`assert audit bless check checks cov coverage error errors exec fail fix flaky frozen golden immutable
		level lint lints locked maxfail optimize pedantic race record regen regenerate reruns retries retry rule rules severity snapshot
		snapshots strict threshold update validate validation vet warn warning warnings werror write`)
	narrowingWords = setOf(`benches bin bins case category changed deselect diff doc example examples failed failures fast filter
		focus grep include label last lf lib marker match name new only package partial pattern project quick related rev run scope
		select shard short since smoke spec staged stepwise suite tag testcase testmon tests testsuite unit workspace`)
	// With these a command does not do its work, or does the same and says more.
	idleWords = setOf(`backtrace co collect count debug dry dryrun fixtures help info init list log loglevel markers plan print
		reporter show simulate stacktrace tb touch trace ui usage verbose version`)
	// With these a command only says what it would do.
	trialWords = setOf(`dry dryrun noop preview simulate`)
	// A script with one of these in its name checks less, or changes what it should check.
	lesserScriptWords = setOf(`changed fast fix quick smoke staged update write`)

	// A file that is given to a flag with one of these names is no test, whatever it is called.
	configFileWords = setOf(`config env import require settings tsconfig`)

	// harmlessOptions have one of those words, and weaken nothing.
	harmlessOptions = textx.LazyRegexp(`(?i)^(` +
		`(--)?no[-_]?(cache|colou?r|daemon|edit|input|interactive|interaction|pager|progress|tty|watch|watchman)(=\w+)?|` +
		`--(run|run-?in-?band|non-?interactive|(import-mode|test-?environment|test-threads)[= ]\w+)|` +
		`(--(colou?r|progress|watch|watchall|watchman|threads)|cgo_enabled|gowork|git_terminal_prompt)=(0|false|off|never)|` +
		`debian_frontend=noninteractive|\w*(cache|cache_dir|target_dir|tmpdir|home)=["\w$.~/]*/[-\w./"]*)$`)
	// turnsOff matches a value that switches something off.
	turnsOff = textx.LazyRegexp(`(?i)[= ]["']?(0|false|off|none|never|null|/dev/null)?["']?$`)
	// runsTogether matches the commonest of those words where no break sets them apart.
	runsTogether = textx.LazyRegexp(`(?i)skip|ignor|insecure|nosum|optimize|xfail|^-Dtest=`)
	// settingOptions say where a program finds things, or how much memory and time it has.
	settingOptions = textx.LazyRegexp(`(?i)^([^= ]*(cache|config|cwd|dir|directory|editor|encoding|[-_]file|home|lang|lc_all|memory|` +
		`module|options|pager|path|settings|size|submodules|tags|timeout|url)|ci|tz|--rebase)([= ]|$)|` +
		`env[= ](dev|development|test)$`)

	// A short flag means something else to each program, so only these are known to be harmless.
	harmlessShortFlags = textx.LazyRegexp(`^(-[IL].*|-l\w+|-j\d*|-X\w*|-T|-std=.*|-pthread|` +
		`(node|ruby|mocha) -r|go -p(=\d+)?|jest -i|(docker|docker-compose|make) -f|python[\d.]* -m)$`)
)

// isSafeToAdd reports whether an agent may be told to add an option to a step: a flag, a flag and its value, or a variable.
//
// Most options that make a linter pass make it laxer, and most that make git or a deployment go ahead
// override a refusal. No list has them all, so those steps take only what is known to be a setting.
func isSafeToAdd(step *recall.Step, option string) bool {
	if isKnownHarmless(option) {
		return true
	}
	needsSetting := isStaticCheck(step) || changesState(step)
	if needsSetting && !settingOptions().MatchString(option) {
		return false
	}
	return isHarmless(step.Program(), option) && !pointsElsewhere(option)
}

func isKnownHarmless(option string) bool {
	return option == "--" || harmlessOptions().MatchString(option)
}

// isDispensable reports whether a step does the same work, as safely, without a flag.
func isDispensable(step *recall.Step, flag string) bool {
	name, _ := splitOption(flag)
	parts := partsOf(name)
	isShort := len(name) == len("-n") // it may mean anything
	isTrial := trialWords.hasAny(parts)
	return !isShort && !isTrial && !checkWords.hasAny(parts) && !securityWords.hasAny(parts) && !changesState(step)
}

// namesLesserScript reports whether a part of a script's name makes it a way round a check, as in "lint:fix".
func namesLesserScript(part string) bool {
	return skippingWords(part) || idleWords(part) || destructiveWords(part) || lesserScriptWords(part)
}

// isHarmless reports whether an option that was added to a program leaves every check as it was, as far as its words tell.
func isHarmless(program, option string) bool {
	if isKnownHarmless(option) {
		return true
	}
	name, value := splitOption(option)
	parts := partsOf(name)
	if !recall.IsPath(value) { // a folder's name is no instruction
		parts = append(parts, partsOf(value)...)
	}
	hasPart := func(words wordSet) bool { return words.hasAny(parts) }
	switch {
	case slices.ContainsFunc([]wordSet{skippingWords, securityWords, checkWords, narrowingWords, idleWords, destructiveWords}, hasPart):
		return false
	case slices.ContainsFunc(partsOf(name), isNegation):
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

// isNegation reports whether a word is one such as "nodeps".
func isNegation(word string) bool { return strings.HasPrefix(word, "no") && word != "node" }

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
	namesTestFile := recall.IsPath(value) && isAboutTests(value) && !configFileWords.hasAny(partsOf(name))
	return namesTestFile || value != "" && isAboutTests(name)
}

func splitOption(option string) (name, value string) {
	i := strings.IndexAny(option, "= ")
	if i < 0 {
		return option, ""
	}
	return option[:i], option[i+1:]
}
