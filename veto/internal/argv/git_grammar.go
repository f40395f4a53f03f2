package argv

// The tables hold every option of git 2.39 and, after the bar, those added up
// to 2.56. Harmless options matter too: they take values, and they decide
// which abbreviations are ambiguous.
const (
	pathspecFile = ` --pathspec-from-file= --pathspec-file-nul `
	hunkContext  = ` -U/--unified= --inter-hunk-context= `
	switching    = ` --guess -q/--quiet --recurse-submodules? --progress -m/--merge --conflict=
		-d/--detach -t/--track? -f/--force --orphan= --overwrite-ignore --ignore-other-worktrees `
	merging = ` -n --stat --summary --log? --squash --commit --cleanup= --ff --ff-only
		--verify-signatures -s/--strategy= -X/--strategy-option= -v/--verbose -q/--quiet
		--allow-unrelated-histories --progress -S/--gpg-sign? --autostash --signoff --no-verify `
	fetching = ` --all -a/--append --upload-pack= -f/--force -t/--tags -p/--prune --dry-run -k/--keep
		--depth= --shallow-since= --shallow-exclude= --deepen= --unshallow --update-shallow --refmap=
		-o/--server-option= -4/--ipv4 -6/--ipv6 --negotiation-tip= --show-forced-updates
		--set-upstream --recurse-submodules? `
)

// grammar returns the options of a subcommand. Without a table, every option
// is read as a flag named after its spelling.
func grammar(subcommand string) Grammar {
	switch subcommand {
	case "add":
		return `-n/--dry-run -v/--verbose -i/--interactive -p/--patch -e/--edit -f/--force -u/--update
			--renormalize -N/--intent-to-add -A/--all --ignore-removal --refresh --ignore-errors
			--ignore-missing --sparse --chmod= --warn-embedded-repo` + pathspecFile +
			`| --auto-advance --resolved` + hunkContext
	case "am":
		// Newer versions spell --no-verify as -n too, but only commit's -n is held to mean it.
		return `-i/--interactive -b/--binary -3/--3way -q/--quiet -s/--signoff -u/--utf8 -k/--keep
			--keep-non-patch -m/--message-id --keep-cr -c/--scissors --quoted-cr= --whitespace=
			--ignore-space-change --ignore-whitespace --directory= --exclude= --include= -C= -p=
			--patch-format= --reject --resolvemsg= --continue -r/--resolved --skip --abort --quit
			--show-current-patch? --allow-empty --committer-date-is-author-date --ignore-date
			--rerere-autoupdate -S/--gpg-sign? --empty= --rebasing | --no-verify --retry`
	case "archive":
		return `-o/--output= --format= --prefix= --add-file= --remote= --exec= -l/--list -v/--verbose`
	case "branch":
		return `-v/--verbose -q/--quiet -t/--track? --set-upstream -u/--set-upstream-to= --unset-upstream
			--color? -r/--remotes --contains= --with= --without= --abbrev? -a/--all -d/--delete -D
			-m/--move -M -c/--copy -C -l/--list --show-current --create-reflog --edit-description
			-f/--force --merged= --column? --sort= --points-at= -i/--ignore-case --recurse-submodules
			--format= | --omit-empty --delete-merged= --dry-run --forked=`
	case "checkout":
		return `-b= -B= -l --overlay -2/--ours -3/--theirs -p/--patch --ignore-skip-worktree-bits` +
			switching + pathspecFile + `| --auto-advance` + hunkContext
	case "clean":
		return `-q/--quiet -n/--dry-run -f/--force -i/--interactive -d -e/--exclude= -x -X`
	case "commit":
		return `-q/--quiet -v/--verbose -F/--file= --author= --date= -m/--message= -c/--reedit-message=
			-C/--reuse-message= --fixup= --squash= --reset-author --trailer= -s/--signoff -t/--template=
			-e/--edit --cleanup= --status -S/--gpg-sign? -a/--all -i/--include --interactive -p/--patch
			-o/--only -n/--no-verify --dry-run --short --branch --ahead-behind --porcelain --long
			-z/--null --amend --no-post-rewrite -u/--untracked-files? --allow-empty
			--allow-empty-message` + pathspecFile + `|` + hunkContext
	case "config":
		return `--global --system --local --worktree -f/--file= --blob= --get --get-all --get-regexp
			--get-urlmatch --replace-all --add --unset --unset-all --rename-section --remove-section
			-l/--list --fixed-value -e/--edit --get-color --get-colorbool -t/--type= --bool --int
			--bool-or-int --bool-or-str --path --expiry-date -z/--null --name-only --includes
			--show-origin --show-scope --default= | --all --append --comment= --value= --url= --regexp`
	case "fetch":
		return `-v/--verbose -q/--quiet --progress --atomic -m/--multiple -n -j/--jobs= --prefetch
			-P/--prune-tags --write-fetch-head -u/--update-head-ok --refetch --filter= --stdin` + fetching
	case "filter-branch":
		return `--setup= --subdirectory-filter= --env-filter= --tree-filter= --index-filter=
			--parent-filter= --msg-filter= --commit-filter= --tag-name-filter= --original= -d=
			--state-branch= -f/--force --prune-empty --remap-to-ancestor`
	case "filter-repo":
		return `--analyze --report-dir= --invert-paths --path= --path-match= --path-glob= --path-regex=
			--use-base-name --path-rename= --paths-from-file= --subdirectory-filter=
			--to-subdirectory-filter= --replace-text= --strip-blobs-bigger-than= --strip-blobs-with-ids=
			--tag-rename= --replace-message= --mailmap= --use-mailmap --replace-refs= --prune-empty=
			--prune-degenerate= --filename-callback= --message-callback= --name-callback=
			--email-callback= --refname-callback= --blob-callback= --commit-callback= --tag-callback=
			--reset-callback= --source= --target= --refs= --partial -f/--force --dry-run --debug
			--stdin --quiet --version`
	case "gc":
		return `-q/--quiet --prune? --cruft --aggressive --auto --force --keep-largest-pack
			| --detach --expire-to= --max-cruft-size= --skip-foreground-tasks`
	case "merge":
		return `-e/--edit --rerere-autoupdate -m/--message= -F/--file= --into-name= --abort --quit
			--continue --overwrite-ignore` + merging + `| --compact-summary`
	case "prune":
		return `-n/--dry-run -v/--verbose --progress --expire= --exclude-promisor-objects`
	case "pull":
		return `-r/--rebase? --edit -j/--jobs?` + merging + fetching +
			`| --compact-summary --negotiation-include= --negotiation-restrict=`
	case "push":
		return `-v/--verbose -q/--quiet --repo= --all --mirror -d/--delete --tags -n/--dry-run --porcelain
			-f/--force --force-with-lease? --force-if-includes --recurse-submodules= --thin
			--receive-pack= --exec= -u/--set-upstream --progress --prune --no-verify --follow-tags
			--signed? --atomic -o/--push-option= -4/--ipv4 -6/--ipv6 | --branches`
	case "rebase":
		return `--onto= --keep-base --no-verify -q/--quiet -v/--verbose -n/--no-stat --signoff
			--committer-date-is-author-date --reset-author-date --ignore-date -C= --ignore-whitespace
			--whitespace= -f/--force-rebase --no-ff --continue --skip --abort --quit --edit-todo
			--show-current-patch --apply -m/--merge -i/--interactive -p/--preserve-merges
			--rerere-autoupdate --empty= -k/--keep-empty --autosquash --update-refs -S/--gpg-sign?
			--autostash -x/--exec= --allow-empty-message -r/--rebase-merges? --fork-point -s/--strategy=
			-X/--strategy-option= --root --reschedule-failed-exec --reapply-cherry-picks | --trailer=`
	case "reflog":
		return `-n/--dry-run --rewrite --updateref --verbose --expire= --expire-unreachable= --stale-fix
			--all --single-worktree`
	case "reset":
		return `-q/--quiet --no-refresh --mixed --soft --hard --merge --keep --recurse-submodules?
			-p/--patch -N/--intent-to-add` + pathspecFile + `| --auto-advance` + hunkContext
	case "restore":
		return `-s/--source= -S/--staged -W/--worktree --ignore-unmerged --overlay -q/--quiet
			--recurse-submodules? --progress -m/--merge --conflict= -2/--ours -3/--theirs -p/--patch
			--ignore-skip-worktree-bits` + pathspecFile + `|` + hunkContext
	case "rm":
		return `-n/--dry-run -q/--quiet --cached -f/--force -r --ignore-unmatch --sparse` + pathspecFile
	case "stash":
		return `-k/--keep-index -S/--staged -p/--patch -q/--quiet -u/--include-untracked -a/--all
			-m/--message= --index` + pathspecFile
	case "switch":
		return `-c/--create= -C/--force-create= --discard-changes` + switching
	case "tag":
		return `-l/--list -n? -d/--delete -v/--verify -a/--annotate -m/--message= -F/--file= -e/--edit
			-s/--sign --cleanup= -u/--local-user= -f/--force --create-reflog --column? --contains=
			--with= --without= --merged= --sort= --points-at= --format= --color? -i/--ignore-case
			| --trailer= --omit-empty`
	case "worktree":
		// The options of "add" come last, so that they leave "remove --f" unambiguous.
		return `-f/--force | -b= -B= -d/--detach --checkout --lock --reason= -q/--quiet --track
			--guess-remote --orphan -n/--dry-run -v/--verbose --expire= --porcelain`
	}
	return ""
}
