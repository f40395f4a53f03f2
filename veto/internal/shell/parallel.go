package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// parallelGrammar has the options of GNU parallel that take a value or change what runs.
const parallelGrammar argv.Grammar = `-a/--arg-file= --arg-sep= --arg-file-sep= --basefile= --bf= --block= --block-size=
	-C/--colsep= -d/--delimiter= --delay= -E= --env= --filter= --halt= --halt-on-error= --header= -I= --id=
	-i/--replace? -J/--profile= -j/--jobs= --joblog= --jl= -L= -l/--max-lines? --limit= --load= --memfree=
	--memsuspend= -N/--max-replace-args= -n/--max-args= --nice= -P/--max-procs= --recstart= --recend= --results=
	--res= --retries= --return= --rpl= -S/--sshlogin= --sshloginfile= --slf= -s/--max-chars= --ssh= --semaphorename=
	--tag --tagstring= --tag-string= --template= --termseq= --timeout= --tmpdir= --total-jobs= --trim= --workdir= --wd=
	-q/--quote --dry-run --dryrun --pipe --pipepart --pipe-part --link --xapply --semaphore -h/--help -V/--version`

// maxJobs bounds the combinations of several input sources that are spelled out.
const maxJobs = 1000

// parallel turns a call of GNU parallel into the script of its jobs.
func (in *wrapped) parallel(opts argv.Options) {
	command, sources := splitSources(in.words, opts)
	if len(sources) == 0 {
		sources = [][]argv.Word{inputLines(in.stdin)}
	}
	in.words = nil
	if opts.Has("--dry-run", "--dryrun") {
		return
	}
	if dir := opts.Last("--workdir", "--wd"); dir.Name != "" {
		in.Dir = in.Dir.Enter(dir.Value)
	}
	template := argv.Join(command)
	if opts.Has("--quote") {
		template = quoteTemplate(command)
	}
	if opts.Has("--pipe", "--pipepart", "--pipe-part", "--semaphore") {
		in.script = template
		return
	}
	if placeholder := opts.Last("-I", "--replace").Value; placeholder != "" {
		template = strings.ReplaceAll(template, string(placeholder), "{}")
	}
	var script strings.Builder
	for _, job := range combine(sources, opts.Has("--link", "--xapply")) {
		script.WriteString("(" + jobLine(template, job) + "\n)\n")
		if script.Len() > maxNestedBytes {
			panic(abort{ErrTooMuchNested})
		}
	}
	in.script = script.String()
}

// splitSources separates the command from the lists of arguments after it. A file is one unknown argument.
func splitSources(words []argv.Word, opts argv.Options) (command []argv.Word, sources [][]argv.Word) {
	listMark := cmp.Or(opts.Last("--arg-sep").Value, ":::")
	fileMark := cmp.Or(opts.Last("--arg-file-sep").Value, "::::")
	isMark := func(w argv.Word) bool { return w.Is(listMark, listMark+"+", fileMark, fileMark+"+") }
	cut := func() (part []argv.Word) {
		end := slices.IndexFunc(words, isMark)
		if end < 0 {
			end = len(words)
		}
		part, words = words[:end], words[end:]
		return part
	}
	for range opts.Values("--arg-file") {
		sources = append(sources, []argv.Word{argv.Dynamic})
	}
	command = cut()
	for len(words) > 0 {
		isFile := words[0].Is(fileMark, fileMark+"+")
		words = words[1:]
		list := cut()
		if isFile || len(list) == 0 {
			list = []argv.Word{argv.Dynamic}
		}
		sources = append(sources, list)
	}
	return command, sources
}

// inputLines returns the lines of an input, or one unknown line.
func inputLines(stdin input) (lines []argv.Word) {
	for line := range strings.Lines(stdin.text()) {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, argv.Word(strings.TrimSuffix(line, "\n")))
		}
	}
	if len(lines) == 0 {
		return []argv.Word{argv.Dynamic}
	}
	return lines
}

// combine returns the arguments of each job: every combination of the sources. If
// they are linked, or the combinations too many, it takes their rows, so that each argument still occurs.
func combine(sources [][]argv.Word, linked bool) (jobs [][]argv.Word) {
	combinations, longest := 1, 0
	for _, source := range sources {
		combinations = min(combinations*len(source), maxJobs+1)
		longest = max(longest, len(source))
	}
	byRows := linked || combinations > maxJobs
	if byRows {
		combinations = longest
	}
	if combinations*len(sources) > maxNestedBytes {
		panic(abort{ErrTooMuchNested})
	}
	for n := range combinations {
		job := make([]argv.Word, len(sources))
		for i, source := range sources {
			job[i] = source[n%len(source)]
			if !byRows {
				n /= len(source)
			}
		}
		jobs = append(jobs, job)
	}
	return jobs
}

// jobLine fills a job's arguments into the command. With no command, they are the command.
func jobLine(template string, job []argv.Word) string {
	if template == "" {
		return argv.Join(job)
	}
	var line strings.Builder
	filled := false
	for line.Len() <= maxNestedBytes {
		before, rest, opens := strings.Cut(template, "{")
		line.WriteString(before)
		if !opens {
			break
		}
		after := strings.TrimLeft(rest, "0123456789./#%")
		if !strings.HasPrefix(after, "}") || strings.HasSuffix(before, "$") {
			line.WriteByte('{')
			template = rest
			continue
		}
		line.WriteString(replacement(rest[:len(rest)-len(after)], job))
		template, filled = after[1:], true
	}
	if !filled {
		line.WriteString(" " + quoteArguments(job))
	}
	return line.String()
}

// replacement returns what {NAME} stands for. A part of an argument, as in {.}, counts as unknown.
func replacement(name string, job []argv.Word) string {
	if name == "" {
		return quoteArguments(job)
	}
	n, err := strconv.Atoi(name)
	if err != nil || n < 1 || n > len(job) {
		return argv.Dynamic
	}
	return quoteArguments(job[n-1 : n])
}

// quoteArguments leaves globs and ~ bare, as the outer shell would have expanded them.
func quoteArguments(words []argv.Word) string {
	quoted := make([]string, len(words))
	for i, w := range words {
		quoted[i] = w.Text()
		if w == "" || strings.ContainsAny(string(w), " \t\n'\"\\`$&|;<>()#") {
			quoted[i] = argv.Append("", words[i:i+1])[1:]
		}
	}
	return strings.Join(quoted, " ")
}

// quoteTemplate keeps each word of a command one word, and its placeholders outside the quotes.
func quoteTemplate(command []argv.Word) string {
	return strings.ReplaceAll(argv.Append("", command), "{}", "'{}'")
}
