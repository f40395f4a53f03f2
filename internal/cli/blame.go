package cli

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/textio"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/sessions"
)

const maxBlamedFile = 8 << 20 // bytes

func (a *app) blameCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "blame FILE",
		Short: "Show the session, turn and prompt that wrote each line of a file",
		Long: `Show the agent, session and turn that wrote each line of a file, and the prompt
that led to it. It uses the recorded edits, so it works on imported history and
outside git, and it writes nothing in the repository.

A line has no label if a person wrote it, or if it is too common to tell who did.`,
		Example: `  hookledger blame src/cart.ts
  hookledger blame src/cart.ts -L 2,4
  hookledger blame src/cart.ts --json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return errors.New("name one file")
			}
			return nil
		},
	}
	asJSON := jsonFlag(cmd)
	var lines lineRange
	cmd.Flags().VarP(&lines, "lines", "L", "only the lines `A,B`; A,+N for N lines, or A for all from there on")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		h, err := a.openHome()
		if err != nil {
			return err
		}
		rows, err := a.blame(cmd.Context(), h, args[0], lines.first, lines.last)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printEach(a, rows)
		}
		a.printBlame(rows)
		return nil
	}
	return cmd
}

// A lineRange is the value of -L. Lines count from 1, and a last of 0 is the file's end.
type lineRange struct{ first, last int }

func (*lineRange) String() string { return "" }
func (*lineRange) Type() string   { return "range" }

func (r *lineRange) Set(text string) error {
	from, to, _ := strings.Cut(strings.ReplaceAll(text, " ", ""), ",")
	first, firstErr := strconv.Atoi(cmp.Or(from, "1"))
	last, lastErr := strconv.Atoi(cmp.Or(to, "0"))
	areNumbers := text != "" && firstErr == nil && lastErr == nil
	arePositive := first >= 1 && (to == "" || last >= 1)
	if !areNumbers || !arePositive {
		return errors.New("give two line numbers from 1 up, such as 40,60")
	}
	if strings.HasPrefix(to, "+") {
		last = first + min(last, maxBlamedFile) - 1
	}
	if last != 0 && last < first {
		return errors.New("the last line comes before the first")
	}
	r.first, r.last = first, last
	return nil
}

// blame returns the lines of a file from first to last, either of which may be 0.
func (a *app) blame(ctx context.Context, h *openedHome, name string, first, last int) ([]sessions.BlamedLine, error) {
	lines, err := readLines(name)
	if err != nil {
		return nil, err
	}
	if first > len(lines) {
		return nil, fmt.Errorf("%s has only %s", name, plural(len(lines), "line"))
	}
	path, err := filepath.Abs(name)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return nil, err
	}
	workspace := a.workspace(h, filepath.Dir(path))
	file := sessions.BlameFile{Path: path, Lines: lines}
	if rest, err := filepath.Rel(workspace.Top, path); err == nil {
		file.InProject = filepath.ToSlash(rest)
	}
	rows := file.Unclaimed() // as they stay if nothing is recorded
	err = a.readSessions(ctx, h, func(tx *sql.Tx) (err error) {
		rows, err = sessions.Blame(ctx, tx, workspace, file)
		return err
	})
	if err != nil {
		return nil, err
	}
	return rows[max(first, 1)-1 : min(cmp.Or(last, len(rows)), len(rows))], nil
}

// workspace describes the project that a folder is in.
func (a *app) workspace(h *openedHome, dir string) sessions.Workspace {
	place := normalize.Locate(normalize.LocalFiles{}, dir)
	return sessions.Workspace{Ledger: h.ledger, Getenv: a.getenv, Project: h.projectNamed(dir), Top: place.Worktree}
}

// readLines reads a text file in any of the encodings that editors save.
func readLines(name string) (lines []string, err error) {
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil, fmt.Errorf("there is no file %s; for one that is gone, try hookledger sessions --file", name)
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder; name a file, or try hookledger sessions --file", name)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", name)
	case info.Size() > maxBlamedFile:
		return nil, fmt.Errorf("%s is larger than %d MiB, the most that blame reads", name, maxBlamedFile>>20)
	}
	content, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	text := textio.Decode(content)
	if strings.Contains(text, "\x00") {
		return nil, fmt.Errorf("%s is a binary file, and has no lines", name)
	}
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines, nil
}

// printBlame prints the lines, and then the prompt of each turn that wrote some.
func (a *app) printBlame(rows []sessions.BlamedLine) {
	written := slices.DeleteFunc(slices.Clone(rows), func(row sessions.BlamedLine) bool { return row.Writer == nil })
	ids := shortIDs(written, func(row sessions.BlamedLine) string { return row.SessionID })
	labels, width := make([]string, len(rows)), 0
	var turns []int // the first row of each
	seen := map[string]bool{}
	for i, row := range rows {
		if row.Writer == nil {
			continue
		}
		label := ids[row.SessionID] + " " + row.Agent
		if row.Turn > 0 {
			label += fmt.Sprint(" turn ", row.Turn)
		}
		labels[i] = textx.OneLine(label, cellWidth)
		width = max(width, len([]rune(labels[i])))
		if !seen[labels[i]] {
			seen[labels[i]] = true
			turns = append(turns, i)
		}
	}

	var out strings.Builder
	for i, row := range rows {
		digits := len(strconv.Itoa(rows[len(rows)-1].Line))
		fmt.Fprintf(&out, "%-*s %*d | %s\n", width, labels[i], digits, row.Line, textx.Printable(row.Text))
	}
	slices.SortStableFunc(turns, func(i, j int) int { return rows[i].At.Compare(rows[j].At) })
	for _, i := range turns {
		prompt := cmp.Or(textx.OneLine(rows[i].Prompt, 200), "(no prompt is recorded)")
		fmt.Fprintf(&out, "\n%s, %s\n  %s\n", labels[i], a.minute(rows[i].At), prompt)
	}
	fmt.Fprint(a.stdout, out.String())
	if len(turns) == 0 {
		a.note("no recorded edit wrote these lines; hookledger import brings in what agents did before")
	}
}
