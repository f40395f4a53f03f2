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
// The package reads no file or environment, starts no process and does no work
// at start-up. A command over 1 MiB, nested too deeply or not read within two
// seconds is denied as [Unreadable]. That time limit aside, a verdict depends on
// the text and the [Policy] alone.
//
// It is a guard against accidents, not a sandbox: what the text does not show is
// allowed. That covers variables, aliases, script files, other languages and
// other machines. Also allowed are the text from the line of a syntax error on,
// which Bash would not run, and any call during which the package itself fails.
// PowerShell and cmd are read as far as they look like Bash.
package veto
