// Package veto judges a shell command before a coding agent runs it, and denies
// those that would lose work, rewrite shared history, stage everything or skip
// the repository's checks.
//
// It judges what would run, never what is only mentioned. The text is parsed as
// Bash, and each simple command is followed through wrappers (env, sudo, xargs),
// nested shells (sh -c, eval, a heredoc given to a shell) and runners
// (find -exec, git rebase --exec). Git's arguments are read as git reads them,
// with bundles, values, abbreviations and negations. Commit messages, comments
// and other data may say anything.
//
// [Policy.Judge] also works out which files a call would delete or overwrite, so
// that they can be kept first. For that it follows the script through its
// variables, loops, functions and changes of folder, and looks at the disk.
//
// The package changes no file, starts no process and does no work at start-up. It
// looks at no file for a command that cannot destroy one, unless there are rules
// on paths. A command over 1 MiB, nested too deeply or not read within two seconds
// is denied as [Unreadable].
//
// It is a guard against accidents, not a sandbox: what the text does not show is
// allowed. That covers aliases, script files, other languages and
// other machines. Also allowed are the text from the line of a syntax error on,
// which Bash would not run, and any call during which the package itself fails.
// PowerShell and cmd are read as far as they look like Bash.
package veto
