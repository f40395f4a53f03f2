// Table runs the benchmarks, and prints the tables of docs/reference/performance.md.
//
//	go run ./internal/bench/table [-update] [-from FILE] [SECTION...] [-- FLAGS]
//
// FLAGS go to the benchmarks, such as -events 100000 or -locomo PATH. What they
// print goes to stderr, and -from makes the tables from a copy of that.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

const manual = "docs/reference/performance.md"

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "table:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	var passed []string
	if i := slices.Index(args, "--"); i >= 0 {
		args, passed = args[:i], args[i+1:]
	}
	flags := flag.NewFlagSet("table", flag.ExitOnError)
	update := flags.Bool("update", false, "write the tables into "+manual)
	from := flags.String("from", "", "read the benchmarks' output from this `file`, and run nothing")
	_ = flags.Parse(args) // exits on an error
	chosen, err := choose(flags.Args())
	if err != nil {
		return err
	}
	page, err := os.ReadFile(manual)
	if err != nil {
		return fmt.Errorf("%w; run this from the top of the checkout", err)
	}
	var output []byte
	if *from != "" {
		output, err = os.ReadFile(*from)
	} else {
		output, err = measure(chosen, passed)
	}
	// After a failure the figures that were measured are still worth printing.
	results, text := parse(string(output)), string(page)
	for _, s := range chosen {
		table := s.render(results)
		fmt.Printf("## %s\n\n%s\n", s.title, table)
		var missing error
		text, missing = replace(text, s.name, table)
		err = errors.Join(err, missing)
	}
	if err != nil || !*update {
		return err
	}
	return os.WriteFile(manual, []byte(text), 0o644)
}

func choose(names []string) (chosen []section, err error) {
	var known []string
	for _, s := range sections {
		known = append(known, s.name)
		if len(names) == 0 || slices.Contains(names, s.name) {
			chosen = append(chosen, s)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no section %q; use %s", name, strings.Join(known, ", "))
		}
	}
	return chosen, nil
}

// measure uses one process, so that the benchmarks share their large ledgers.
func measure(chosen []section, flags []string) ([]byte, error) {
	var names []string
	for _, s := range chosen {
		for _, r := range s.rows {
			names = append(names, r.function())
		}
	}
	slices.Sort(names)
	pattern := "^(" + strings.Join(slices.Compact(names), "|") + ")$"
	testArgs := []string{"test", "./internal/bench", "-run", "^$", "-benchtime", "1x", "-timeout", "3h", "-bench", pattern}
	cmd := exec.Command("go", append(testArgs, flags...)...)
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = io.MultiWriter(&output, os.Stderr), os.Stderr
	err := cmd.Run()
	return output.Bytes(), err
}

// replace puts a table between the markers of its section.
func replace(page, name, table string) (string, error) {
	begin, end := "<!-- go run ./internal/bench/table -update "+name+" -->\n", "<!-- end -->\n"
	before, rest, _ := strings.Cut(page, begin)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return page, fmt.Errorf("%s has no place for the section %s", manual, name)
	}
	return before + begin + table + end + after, nil
}
