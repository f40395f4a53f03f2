package argv

import "strings"

// A syntax is how a program reads its options.
type syntax struct {
	style   style
	grammar Grammar
	// runsOperands says that the options end at the next operand, as they do at the image of "docker run".
	runsOperands bool
}

type style uint8

const (
	guessed    style = iota // nothing is known of the program
	gnu                     // clusters, and long options that may be abbreviated; the grammar is complete
	posix                   // clusters, and long options in full
	singleDash              // no clusters; -name is --name, and the grammar spells it so
)

// lookUp returns the grammar's entry for an option.
func (s syntax) lookUp(typed string) (found spec, ok bool) {
	if s.style == gnu && strings.HasPrefix(typed, "--") {
		if meant, negated := s.grammar.long(typed); !negated {
			typed = meant.long
		}
	}
	for field := range strings.FieldsSeq(string(s.grammar)) {
		entry := parseSpec(field)
		if entry.short == typed || entry.long == s.spell(typed) {
			return entry, true
		}
	}
	return spec{}, false
}

func (s syntax) spell(typed string) string {
	if s.style == singleDash {
		return "--" + strings.TrimLeft(typed, "-")
	}
	return typed
}

// name returns what all the spellings of an option have in common.
func (s syntax) name(typed string) string {
	if entry, ok := s.lookUp(typed); ok {
		return entry.name()
	}
	return s.spell(typed)
}

const gnuCommon = ` -v/--verbose --help --version `

// syntaxOf returns how a program reads the options that follow some operands. An
// entry is needed only for an option that has two spellings, takes a value, or may
// stand before a subcommand.
func syntaxOf(program string, operands []Operand) syntax {
	switch program {
	case "rm", "grm":
		return syntax{style: gnu, grammar: `-r/--recursive -R/--recursive -f/--force -d/--dir --interactive? --one-file-system
			--no-preserve-root --preserve-root?` + gnuCommon}
	case "cp", "mv", "ln":
		return syntax{style: posix, grammar: `-r/--recursive -R/--recursive -f/--force -a/--archive -i/--interactive -n/--no-clobber
			-u/--update -S/--suffix= -t/--target-directory= -T/--no-target-directory` + gnuCommon}
	case "chmod", "chown", "chgrp":
		return syntax{style: gnu, grammar: `-R/--recursive -c/--changes -f/--silent --quiet -h/--no-dereference --dereference --from=
			--reference= --no-preserve-root --preserve-root` + gnuCommon}
	case "sed", "gsed":
		return syntax{style: gnu, grammar: `-i/--in-place? -e/--expression= -f/--file= -n/--quiet -E/--regexp-extended -r/--regexp-extended
			-l/--line-length= -s/--separate -u/--unbuffered -z/--null-data --debug --follow-symlinks --posix --sandbox --silent --help`}
	case "grep", "egrep", "fgrep":
		return syntax{style: posix, grammar: `-r/--recursive -R/--dereference-recursive -e/--regexp= -f/--file= -i/--ignore-case
			-v/--invert-match -A/--after-context= -B/--before-context= -C/--context= -m/--max-count= --include= --exclude=`}
	case "tar":
		return syntax{style: posix, grammar: `-c/--create -x/--extract -t/--list -f/--file= -C/--directory= -z/--gzip -P/--absolute-names
			-T/--files-from= -X/--exclude-from= --exclude=` + gnuCommon}
	case "rsync":
		return syntax{style: posix, grammar: `-a/--archive -r/--recursive -n/--dry-run -z/--compress -e/--rsh= -f/--filter=
			--exclude= --include=` + gnuCommon}
	case "curl":
		return syntax{style: posix, grammar: `-X/--request= -H/--header= -d/--data= --data-raw= --data-binary= --json= -F/--form= -u/--user=
			-o/--output= -T/--upload-file= -A/--user-agent= -b/--cookie= -x/--proxy= -w/--write-out= -m/--max-time= -k/--insecure
			-L/--location -s/--silent -S/--show-error -f/--fail -O/--remote-name -I/--head -h/--help` + gnuCommon}
	case "npm", "pnpm", "yarn":
		return syntax{style: posix, grammar: `-g/--global -f/--force -y/--yes -D/--save-dev -s/--silent -C/--prefix= --registry= --cwd=
			--filter= -h/--help`}
	case "pip", "pip3":
		return syntax{style: posix, grammar: `-U/--upgrade -r/--requirement= -e/--editable= -i/--index-url= -t/--target= -y/--yes
			-q/--quiet -h/--help` + gnuCommon}
	case "gh":
		return syntax{style: posix, grammar: `-R/--repo= -X/--method= -H/--header= -b/--body= -t/--title= -y/--yes -h/--help`}
	case "find", "gfind":
		return syntax{style: singleDash, grammar: `--name= --iname= --path= --ipath= --regex= --iregex= --perm= --size= --mtime= --mmin=
			--newer= --type= --printf=`}
	case "go", "java", "javac", "ffmpeg", "openssl", "xcodebuild", "gcc", "g++", "cc", "clang", "clang++",
		"packer", "vault", "nomad", "consul":
		return syntax{style: singleDash}
	case "terraform", "tofu", "terragrunt":
		return syntax{style: singleDash, grammar: `-h/--help --chdir= --var= --var-file= --target= --out= --state= --auto-approve --destroy
			--all --non-interactive --working-dir= --terragrunt-non-interactive --terragrunt-working-dir=`}
	case "kubectl", "oc":
		return kubectlSyntax(operands)
	case "helm":
		return syntax{style: posix, grammar: `-n/--namespace= -f/--values= --set= --kube-context= --kubeconfig= --debug -h/--help`}
	case "docker", "podman", "nerdctl", "docker-compose", "podman-compose":
		return dockerSyntax(strings.HasSuffix(program, "-compose"), operands)
	case "aws":
		return syntax{style: posix, grammar: `--profile= --region= --output= --query= --endpoint-url= --exclude= --include= --debug
			--no-cli-pager --no-paginate --no-sign-request --no-verify-ssl --recursive --dryrun --dry-run`}
	case "gcloud":
		return syntax{style: posix, grammar: `-q/--quiet --project= --account= --configuration= --format= --filter= --log-http
			-r/--recursive -R/--recursive -n/--no-clobber -h/--help`}
	case "gsutil":
		return syntax{style: posix, grammar: `-m -q -o= -u= -h= -r/--recursive -R/--recursive`}
	case "az":
		return syntax{style: posix, grammar: `-g/--resource-group= -n/--name= -o/--output= --query= --subscription= -y/--yes --debug
			--verbose --only-show-errors -h/--help`}
	case "psql", "pgcli", "dropdb":
		return syntax{style: posix, grammar: `-c/--command= -d/--dbname= -f/--file= -h/--host= -p/--port= -U/--username= -v/--set=
			-o/--output= -F/--field-separator= -P/--pset= -?/--help`}
	case "mysql", "mariadb", "mycli", "mysqladmin", "mariadb-admin":
		return syntax{style: posix, grammar: `-e/--execute= -D/--database= -h/--host= -P/--port= -u/--user= -p/--password? -S/--socket=
			-f/--force -?/--help`}
	case "sqlite3", "duckdb":
		return syntax{style: singleDash, grammar: `--cmd= --init= --separator= --readonly`}
	case "sqlcmd":
		return syntax{style: posix, grammar: `-Q/--query= -q/--initial-query= -S/--server= -d/--database-name= -U/--user-name= -P= -?/--help`}
	}
	return syntax{}
}

func kubectlSyntax(operands []Operand) syntax {
	const common = ` -n/--namespace= --context= --kubeconfig= --cluster= --user= --as= -s/--server= -v/--v= -l/--selector= -o/--output=
		-c/--container= -A/--all-namespaces -R/--recursive --all --force -h/--help `
	if words := certainWords(operands); len(words) > 0 && words[0] == "logs" {
		return syntax{style: posix, grammar: `-f/--follow -p/--previous` + common}
	}
	return syntax{style: posix, grammar: `-f/--filename= -k/--kustomize= -p/--patch= -i/--stdin -t/--tty` + common}
}

func dockerSyntax(isCompose bool, operands []Operand) syntax {
	words := certainWords(operands)
	if len(words) > 0 && (words[0] == "compose" || words[0] == "container") {
		isCompose, words = words[0] == "compose", words[1:]
	}
	s := syntax{style: posix}
	switch {
	case len(words) == 0 && isCompose:
		s.grammar = `-f/--file= -p/--project-name= --profile= --env-file= --project-directory= --dry-run -h/--help`
	case len(words) == 0:
		s.grammar = `-H/--host= -c/--context= --config= -l/--log-level= -D/--debug --tls --tlsverify -h/--help`
	case words[0] == "run" || words[0] == "exec" || words[0] == "create":
		s.runsOperands = true
		s.grammar = `-d/--detach -i/--interactive -t/--tty -T --rm --init --privileged -P/--publish-all -e/--env= -v/--volume=
			-p/--publish= -u/--user= -w/--workdir= -h/--hostname= -l/--label= -m/--memory= --name= --network= --entrypoint=`
	case words[0] == "build" || words[0] == "buildx":
		s.grammar = `-f/--file= -t/--tag= --build-arg= -q/--quiet -h/--help`
	case words[0] == "logs":
		s.grammar = `-f/--follow -n/--tail= -t/--timestamps -h/--help`
	case words[0] == "ps" || words[0] == "images" || words[len(words)-1] == "ls":
		s.grammar = `-f/--filter= -a/--all -q/--quiet --format= -h/--help`
	default:
		s.grammar = `-f/--force -v/--volumes -a/--all -d/--detach -t/--timeout= -s/--signal? --filter= --rmi= -h/--help`
	}
	return s
}

// certainWords returns the first few operands that are no option's value.
func certainWords(operands []Operand) (words []Word) {
	const enough = 8
	for _, operand := range operands[:min(len(operands), enough)] {
		if !operand.MayBeValue {
			words = append(words, operand.Word)
		}
	}
	return words
}
