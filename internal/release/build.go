package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

const module = "github.com/hookledger/hookledger"

var (
	programs    = []string{"hookledger", "hookledger-hook"}
	licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([.-](md|txt|mit|apache))?$`)
)

// A file is one entry of an archive.
type file struct {
	name    string
	mode    fs.FileMode
	content []byte
}

// A builder gathers what goes into the archives of one version.
type builder struct {
	version, root, scratch string
	shared                 []file // by every target
}

func newBuilder(version string) (*builder, error) {
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		return nil, fmt.Errorf("run this in a checkout of %s: %w", module, err)
	}
	b := &builder{version: version, root: strings.TrimSpace(string(root))}
	b.scratch, err = os.MkdirTemp("", "hookledger-release-")
	return b, err
}

// goCommand leaves the environment no say in what is built.
func (b *builder) goCommand(target string, args ...string) (string, error) {
	system, arch, _ := strings.Cut(target, "/")
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = b.root, os.Stderr
	cmd.Env = append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0", "GOFLAGS=-trimpath -buildvcs=false",
		"GOAMD64=v1", "GOARM64=v8.0", "GOEXPERIMENT=", "GOFIPS140=off", "GOWORK=off")
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("go %s: %w", args[0], err)
	}
	return string(out), err
}

// build returns the paths of both programs. Go links none that it finds there.
func (b *builder) build(target string) (paths []string, err error) {
	dir := filepath.Join(b.scratch, target)
	for _, name := range programs {
		if strings.HasPrefix(target, "windows/") {
			name += ".exe"
		}
		paths = append(paths, filepath.Join(dir, name))
	}
	_, err = b.goCommand(target, "build", "-ldflags=-s -w -X "+module+"/internal/cli.release="+b.version, "-o", dir+"/", "./cmd/...")
	return paths, err
}

func (b *builder) files(target string) (files []file, err error) {
	if b.shared == nil {
		b.shared, err = b.sharedFiles()
		if err != nil {
			return nil, err
		}
	}
	paths, err := b.build(target)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file{filepath.Base(path), 0o755, content})
	}
	licences, err := b.licences(target)
	return slices.Concat(files, b.shared, []file{{"THIRD_PARTY_LICENSES", 0o644, licences}}), err
}

func (b *builder) sharedFiles() (files []file, err error) {
	for _, name := range [...]string{"LICENSE", "README.md"} {
		content, err := os.ReadFile(filepath.Join(b.root, name))
		if err != nil {
			return nil, err
		}
		files = append(files, file{name, 0o644, content})
	}
	host, err := b.build(runtime.GOOS + "/" + runtime.GOARCH)
	if err != nil {
		return nil, err
	}
	for _, c := range [...]struct{ shell, name string }{
		{"bash", "hookledger.bash"}, {"fish", "hookledger.fish"}, {"powershell", "hookledger.ps1"}, {"zsh", "_hookledger"},
	} {
		script, err := exec.Command(host[0], "completion", c.shell).Output()
		if err != nil {
			return nil, fmt.Errorf("completion %s: %w", c.shell, err)
		}
		files = append(files, file{"completions/" + c.name, 0o644, script})
	}
	return files, nil
}

// licences returns those of Go and of each module that is linked in, most of
// which ask to be passed on with a binary.
func (b *builder) licences(target string) (text []byte, err error) {
	linked, err := b.goCommand(target, "list", "-deps", "-f",
		"{{if .Standard}}Go\t{{.Root}}{{else if not .Module.Main}}{{.Module}}\t{{.Module.Dir}}{{end}}", "./cmd/...")
	if err != nil {
		return nil, err
	}
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(linked))) {
		name, dir, _ := strings.Cut(strings.TrimSpace(line), "\t")
		entries, err := os.ReadDir(dir)
		entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !licenceName.MatchString(e.Name()) })
		if len(entries) == 0 {
			return nil, errors.Join(fmt.Errorf("%s has no licence in %s", name, dir), err)
		}
		for _, entry := range entries {
			content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "==== %s: %s\n\n%s\n", name, entry.Name(), content)
		}
	}
	prices, err := os.ReadFile(filepath.Join(b.root, "projector", "sessions", "prices", "LICENSE"))
	return fmt.Appendf(text, "==== The prices of models.dev: LICENSE\n\n%s\n", prices), err
}
