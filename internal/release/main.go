// Release builds the archives of a release, and their checksums:
//
//	go run ./internal/release v1.0.0
//
// The same sources, version and Go give the same bytes on any machine.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	allTargets = []string{"darwin/amd64", "darwin/arm64", "linux/amd64", "linux/arm64", "windows/amd64", "windows/arm64"}
	semver     = regexp.MustCompile(`^v\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`)
)

func main() {
	out := flag.String("out", "dist", "the `folder` to write to")
	targets := flag.String("targets", strings.Join(allTargets, ","), "the systems to build for")
	flag.Parse()
	if err := release(flag.Args(), strings.Split(*targets, ","), *out); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(args, targets []string, out string) error {
	if len(args) != 1 || !semver.MatchString(args[0]) {
		return errors.New("give the version after any flags, as in: go run ./internal/release v1.0.0")
	}
	for _, target := range targets {
		if !slices.Contains(allTargets, target) {
			return fmt.Errorf("unknown target %q; use any of %s", target, strings.Join(allTargets, ","))
		}
	}
	b, err := newBuilder(args[0])
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, target := range targets {
		files, err := b.files(target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		folder := "hookledger_" + strings.TrimPrefix(b.version, "v") + "_" + strings.Replace(target, "/", "_", 1)
		name, pack := folder+".tar.gz", packTar
		if strings.HasPrefix(target, "windows/") {
			name, pack = folder+".zip", packZip
		}
		archive, err := pack(folder, files)
		if err == nil {
			err = os.WriteFile(filepath.Join(out, name), archive, 0o644)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "checksums.txt"), sums, 0o644)
}
