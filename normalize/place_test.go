package normalize

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestNormalizeRemote(t *testing.T) {
	for url, want := range map[string]string{
		"git@GitHub.com:Acme/Shop.git":             "github.com/acme/shop",
		"https://github.com/acme/shop/":            "github.com/acme/shop",
		"ssh://git@example.com:2222/Team/Shop.git": "example.com/Team/Shop",
		"https://dev:p@ss/word@example.com/a.git":  "example.com/a",
		"https://example.com:8443/a@b?token=x":     "example.com/a@b",
		"../other":                                 "",
		"/srv/git/a:b.git":                         "",
		`C:\repos\shop`:                            "",
		"file:///srv/shop.git":                     "",
	} {
		if got := RemoteProject(url); got != want {
			t.Errorf("RemoteProject(%q) = %q, want %q", url, got, want)
		}
	}
}

func TestLocateWithRealGit(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	at := func(path string) string { return filepath.Join(root, path) }
	git := func(dir string, args ...string) {
		t.Helper()
		cmd := exec.Command("git", append([]string{"-c", "user.name=Dev", "-c", "user.email=dev@example.com", "-c", "protocol.file.allow=always"}, args...)...)
		cmd.Dir, cmd.Env = at(dir), []string{"HOME=" + root, "GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
		if err := os.MkdirAll(filepath.Join(cmd.Dir, "sub"), 0o700); err != nil {
			t.Fatal(err)
		}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %v: %s", args, out)
		}
	}
	for _, repo := range []string{"a/shop", "b/shop", "c/shop"} {
		git(repo, "init", "-q", "-b", "main")
		git(repo, "commit", "-q", "--allow-empty", "-m", "first")
	}
	git("a/shop", "worktree", "add", "-q", "-b", "fix/cart", at("linked"))
	git("a/shop", "submodule", "-q", "add", at("b/shop"), "lib")
	git("c/shop", "remote", "add", "fork", "https://example.com/dev/shop")
	git("c/shop", "remote", "add", "origin", "git@example.com:acme/shop.git")
	git("c/shop", "checkout", "-q", "--detach")
	if err := os.Symlink(at("a/shop/sub"), at("link")); err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string][3]string{
		"a/shop":      {at("a/shop"), at("a/shop"), "main"},
		"a/shop/sub":  {at("a/shop"), at("a/shop"), "main"},
		"a/shop/gone": {at("a/shop"), at("a/shop"), "main"},
		"link":        {at("a/shop"), at("a/shop"), "main"},
		"linked":      {at("a/shop"), at("linked"), "fix/cart"},
		"a/shop/lib":  {at("a/shop/lib"), at("a/shop/lib"), "main"},
		"b/shop":      {at("b/shop"), at("b/shop"), "main"},
		"c/shop/sub":  {"example.com/acme/shop", at("c/shop"), ""},
		"a":           {at("a"), "", ""},
	} {
		p := Locate(LocalFiles{}, at(dir))
		if got := [3]string{p.Project, p.Worktree, p.Branch}; got != want {
			t.Errorf("%s: project, worktree, branch = %q, want %q", dir, got, want)
		}
	}
}
