package veto

import (
	"path"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

func (a *analysis) overwrite(files ...argv.Word) { a.touch(effect{action: Overwrite}, files...) }

func (a *analysis) read(files ...argv.Word) { a.touch(effect{action: Read}, files...) }

func (a *analysis) tee(words []argv.Word) {
	args := argv.Grammar(`-a/--append -i/--ignore-interrupts --output-error?`).Parse(words)
	if args.Has("--append") {
		a.touch(effect{action: Write}, args.Operands...)
	} else {
		a.overwrite(args.Operands...)
	}
}

func (a *analysis) truncate(words []argv.Word) {
	args := argv.Grammar(`-s/--size= -r/--reference= -c/--no-create -o/--io-blocks`).Parse(words)
	size := args.Last("--size").Value
	if onlyGrows := size.HasPrefix("+") || size.HasPrefix(">"); onlyGrows {
		a.touch(effect{action: Write}, args.Operands...)
	} else {
		a.overwrite(args.Operands...)
	}
}

func (a *analysis) dd(words []argv.Word) {
	for _, word := range words {
		switch name, file, _ := strings.Cut(string(word), "="); name {
		case "if":
			a.read(argv.Word(file))
		case "of":
			a.overwrite(argv.Word(file))
		}
	}
}

// editInPlace is for a program that replaces each file with a new one, and may keep the old under a suffix.
func (a *analysis) editInPlace(files []argv.Word, backupSuffix argv.Word) {
	a.overwrite(files...)
	a.touch(effect{action: Overwrite, onLink: true}, files...)
	for _, file := range files {
		if backupSuffix != "" && file.IsLiteral() {
			a.touch(effect{action: Overwrite, onLink: true}, file+backupSuffix)
		}
	}
}

func (a *analysis) sed(words []argv.Word) {
	const grammar argv.Grammar = `-e/--expression= -f/--file= -i/--in-place? -I? -l/--line-length= --help --version`
	args := grammar.Parse(joinBSDSuffix(words))
	files := args.Operands
	if !args.Has("--expression", "--file") && len(files) > 0 {
		files = files[1:]
	}
	a.read(files...)
	if inPlace := args.Last("--in-place", "-I"); inPlace.Name != "" && !onlyPrints(args) {
		a.editInPlace(files, inPlace.Value)
	}
}

// joinBSDSuffix respells BSD sed's "-i SUFFIX", whose suffix may be empty, as GNU's.
func joinBSDSuffix(words []argv.Word) []argv.Word {
	for i := 0; i+3 < len(words); i++ { // a script and a file must follow
		option, next := words[i], words[i+1]
		isInPlace := option.HasPrefix("-") && (option.HasSuffix("i") || option.HasSuffix("I"))
		isSuffix := next == "" || next.HasPrefix(".") && !next.Contains("/")
		hasScript := slices.ContainsFunc(words[:i], func(w argv.Word) bool { return w == "-e" || w == "-f" })
		if isInPlace && isSuffix && !hasScript {
			return slices.Concat(words[:i], []argv.Word{option + next}, words[i+2:])
		}
	}
	return words
}

// perl also reads ruby, which has the same options.
func (a *analysis) perl(words []argv.Word) {
	opts, files := argv.Grammar(`-e= -E= -i? -F? -I= -M? -m? -r= -x?`).Leading(words)
	a.read(files...)
	if !opts.Has("-e", "-E") && len(files) > 0 {
		files = files[1:]
	}
	if opts.Has("-i") {
		a.editInPlace(files, opts.Last("-i").Value)
	}
}

func (a *analysis) awk(words []argv.Word) {
	opts, files := argv.Grammar(`-e/--source= -F/--field-separator= -f/--file= -i/--include= -v/--assign=`).Leading(words)
	if !opts.Has("--source", "--file") && len(files) > 0 {
		files = files[1:]
	}
	a.read(files...)
	if opts.Last("--include").Value.HasPrefix("inplace") {
		a.editInPlace(files, "")
	}
}

func (a *analysis) yq(words []argv.Word) {
	args := argv.Grammar(`-i/--inplace --in-place -I/--indent= -o/--output-format= -p/--input-format=`).Parse(words)
	files := args.Operands
	if len(files) > 0 && (files[0] == "e" || files[0] == "eval") {
		files = files[1:]
	}
	files = files[min(1, len(files)):]
	a.read(files...)
	if args.Has("--inplace", "--in-place") {
		a.editInPlace(files, "")
	}
}

// outputOption is for sort, and the filters that name their output as it does.
func (a *analysis) outputOption(words []argv.Word) {
	args := argv.Grammar(`-o/--output= -k/--key= -S/--buffer-size= -T/--temporary-directory= -t/--field-separator=`).Parse(words)
	a.read(args.Operands...)
	a.overwrite(args.Values("--output")...)
}

func (a *analysis) openssl(words []argv.Word) {
	for i, word := range words {
		if i > 0 && (words[i-1] == "-out" || words[i-1] == "-keyout") {
			a.overwrite(word)
		} else {
			a.reads(words[i : i+1])
		}
	}
}

func (a *analysis) curl(words []argv.Word) {
	const grammar argv.Grammar = `-o/--output= -O/--remote-name --remote-name-all --output-dir= --no-clobber -D/--dump-header=
		-A/--user-agent= -b/--cookie= -c/--cookie-jar= -C/--continue-at= -d/--data= --data-binary= -e/--referer= -F/--form=
		-H/--header= -K/--config= -m/--max-time= -T/--upload-file= -u/--user= -w/--write-out= -X/--request= -x/--proxy=`
	args := grammar.Parse(words)
	a.read(slices.Concat(args.Values("--upload-file"), args.Values("--config"))...)
	for _, o := range args.Options {
		if _, file, sendsFile := strings.Cut(string(o.Value), "@"); sendsFile {
			a.read(argv.Word(file))
		}
	}
	files := args.Values("--output")
	for _, url := range args.Operands {
		if args.Has("--remote-name", "--remote-name-all") {
			address, _, _ := strings.Cut(string(url), "?")
			files = append(files, argv.Word(path.Base(address)))
		}
	}
	if dir := args.Last("--output-dir"); dir.Name != "" {
		a.step = a.step.In(dir.Value)
	}
	if !args.Has("--no-clobber") {
		a.overwrite(files...)
	}
}

func (a *analysis) wget(words []argv.Word) {
	args := argv.Grammar(`-O/--output-document= -o/--output-file= -P/--directory-prefix= -U/--user-agent=`).Parse(words)
	a.overwrite(slices.Concat(args.Values("--output-document"), args.Values("--output-file"))...)
}

func (a *analysis) tar(words []argv.Word) {
	const grammar argv.Grammar = `-c/--create -x/--extract --get -f/--file= -C/--directory= -k/--keep-old-files --skip-old-files
		-O/--to-stdout --remove-files --exclude= -T/--files-from= -X/--exclude-from= --strip-components= -I/--use-compress-program=`
	args := grammar.Parse(withTarDashes(words))
	archive := args.Last("--file").Value
	if args.Has("--create") && archive != "-" {
		a.overwrite(archive)
	} else {
		a.read(archive)
	}
	for _, dir := range args.Values("--directory") {
		a.step = a.step.In(dir)
	}
	switch {
	case args.Has("--remove-files"):
		a.touch(effect{action: Delete, recursive: true, onLink: true}, args.Operands...)
	case args.Has("--create"):
		a.touch(effect{action: Read, recursive: true}, args.Operands...)
	case args.Has("--extract", "--get") && !args.Has("--keep-old-files", "--skip-old-files", "--to-stdout"):
		a.overwrite("./" + argv.Dynamic)
	}
}

// withTarDashes respells "tar cfz ARCHIVE", whose letters take their values in turn, as separate options.
func withTarDashes(words []argv.Word) (respelled []argv.Word) {
	if len(words) == 0 || words[0].HasPrefix("-") {
		return words
	}
	rest := words[1:]
	for _, letter := range words[0] {
		respelled = append(respelled, argv.Word("-"+string(letter)))
		if strings.ContainsRune("fCTXI", letter) && len(rest) > 0 {
			respelled, rest = append(respelled, rest[0]), rest[1:]
		}
	}
	return append(respelled, rest...)
}

func (a *analysis) unzip(words []argv.Word) {
	args := argv.Grammar(`-d= -P=`).Parse(words)
	a.read(args.Operands[:min(1, len(args.Operands))]...)
	if dir := args.Last("-d"); dir.Name != "" {
		a.step = a.step.In(dir.Value)
	}
	if args.Has("-o") {
		a.overwrite("./" + argv.Dynamic)
	}
}

// compressor is for gzip and its kin, which replace an existing file only when forced.
func (a *analysis) compressor(words []argv.Word) {
	args := argv.Grammar(`-c/--stdout -d/--decompress -f/--force -S/--suffix= -T/--threads=`).Parse(words)
	a.read(args.Operands...)
	if !args.Has("--force") || args.Has("--stdout") {
		return
	}
	expands := args.Has("--decompress") || strings.Contains(a.step.Program, "un")
	for _, file := range args.Operands {
		if expands {
			a.overwrite(file[:len(file)-len(path.Ext(string(file)))])
		} else {
			a.overwrite(file + compressedSuffix(a.step.Program))
		}
	}
}

func compressedSuffix(program string) argv.Word {
	switch program {
	case "gzip":
		return ".gz"
	case "bzip2":
		return ".bz2"
	case "xz":
		return ".xz"
	}
	return ".zst"
}

// patch loses nothing but in reverse, where the patch is often piped in and gone with the changes.
func (a *analysis) patch(words []argv.Word) {
	args := argv.Grammar(`-R/--reverse --dry-run -d/--directory= -i/--input= -o/--output= -p/--strip= -r/--reject-file=`).Parse(words)
	a.read(append(args.Values("--input"), args.Operands...)...)
	if args.Has("--dry-run") {
		return
	}
	for _, dir := range args.Values("--directory") {
		a.step = a.step.In(dir)
	}
	a.overwrite(args.Values("--output")...)
	if args.Has("--reverse") {
		a.overwrite("./" + argv.Dynamic)
	}
}

func (a *analysis) lineEditor(words []argv.Word) {
	files := argv.Grammar(`-c= -p/--prompt=`).Parse(words).Operands
	a.read(files...)
	a.overwrite(files...)
}
