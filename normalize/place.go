package normalize

import (
	"cmp"
	"path/filepath"
	"strings"
)

// A Place is where a folder lies, as far as git is concerned.
type Place struct {
	// Project is the repository's normalized remote, else the path of its main
	// checkout. Outside any repository it is the folder itself.
	Project string
	// Dir is the folder with symbolic links resolved.
	Dir string
	// Worktree is the top folder of the checkout, and Main that of the main
	// checkout. They differ in a linked worktree, and are empty outside a repository.
	Worktree, Main string
	// GitDir holds the refs and config that all worktrees share.
	GitDir string
	// Branch is empty with a detached HEAD.
	Branch string
}

// Locate finds the repository that holds dir by reading .git. It starts no process.
// With no files to look at, the folder is the project.
func Locate(files Files, dir string) Place {
	slashBeforeDrive := len(dir) > 2 && dir[0] == '/' && dir[2] == ':'
	if filepath.Separator == '\\' && slashBeforeDrive {
		dir = dir[1:] // Cursor writes /c:/work
	}
	if files == nil || !filepath.IsAbs(dir) {
		return Place{Project: dir, Dir: dir}
	}
	dir = resolve(files, dir)
	for top := dir; ; top = filepath.Dir(top) {
		if place, ok := readCheckout(files, top); ok {
			place.Dir = dir
			return place
		}
		if top == filepath.Dir(top) {
			return Place{Project: dir, Dir: dir}
		}
	}
}

func resolve(files Files, path string) string {
	if resolved, err := files.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

func readCheckout(files Files, top string) (Place, bool) {
	read := func(dir, name string) string {
		b, _ := files.ReadFile(filepath.Join(dir, name)) // a missing file says nothing
		return strings.TrimSpace(string(b))
	}
	follow := func(base, path string) string {
		if !filepath.IsAbs(path) {
			path = filepath.Join(base, path)
		}
		return resolve(files, path)
	}
	own := filepath.Join(top, ".git")
	info, err := files.Stat(own)
	if err != nil {
		return Place{}, false
	}
	p := Place{Worktree: top, Main: top, GitDir: own}
	if !info.IsDir() { // a linked worktree or a submodule
		target, ok := strings.CutPrefix(read(top, ".git"), "gitdir: ")
		if !ok {
			return Place{}, false
		}
		own = follow(top, target)
		p.GitDir = own
		if common := read(own, "commondir"); common != "" {
			p.GitDir = follow(own, common)
			p.Main = p.GitDir
			if filepath.Base(p.GitDir) == ".git" { // else it is bare
				p.Main = filepath.Dir(p.GitDir)
			}
		}
	}
	head := read(own, "HEAD")
	if head == "" {
		return Place{}, false
	}
	// A reftable repository keeps its real HEAD elsewhere, and a placeholder here.
	if branch, ok := strings.CutPrefix(head, "ref: refs/heads/"); ok && branch != ".invalid" {
		p.Branch = branch
	}
	p.Project = cmp.Or(RemoteProject(firstRemote(read(p.GitDir, "config"))), p.Main)
	return p, true
}
