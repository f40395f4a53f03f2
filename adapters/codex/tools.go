package codex

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// readResult reads how a call ended from its item or its event.
func readResult(t *envelope.Tool, record normalize.Value) {
	t.Output = cmp.Or(record.Get("aggregated_output").String(), common.Output(record.Get("result.Ok", "result")))
	if t.Output == "" && record.Has("stdout") {
		t.Output = common.Output(record)
	}
	t.DurationMS = record.Get("duration.secs").Count()*1000 + record.Get("duration.nanos").Count()/1e6
	adapters.FinishTool(t, record.Get("exit_code"), common.Message(record.Get("error", "result.Err")))
	status := record.Get("status").String()
	switch {
	case status == "declined":
		common.Stopped(t, envelope.Denied)
	case status == "failed", record.Get("success").JSON() == "false":
		common.Stopped(t, envelope.Failed)
	}
}

func mcpTool(id string, call normalize.Value) envelope.Tool {
	return adapters.Tool("mcp__"+call.Get("server").String()+"__"+call.Get("tool").String(), id, call.Get("arguments"))
}

// readOutput reads a result as the model got it.
func readOutput(t *envelope.Tool, output normalize.Value) {
	wrapped := output.Unwrap()
	t.Output = output.Text()
	if wrapped.Has("metadata") {
		t.Output = wrapped.Get("output").Text()
	}
	if head, rest, ok := strings.Cut(t.Output, "\nOutput:\n"); ok && strings.Contains(head, "Wall time") {
		t.Output, t.ExitCode = rest, cmp.Or(common.ExitCodeAfter(head, "Exit code: "), common.ExitCodeAfter(head, "exited with code "))
	}
	adapters.FinishTool(t, wrapped.Get("metadata.exit_code"), "")
	if transcript.StartsWithAny(t.Output, "Command blocked by", "Tool call blocked by") {
		t.Output, t.Error, t.Outcome = "", t.Output, envelope.Denied
	} else if t.Class == taxonomy.ClassShell && t.ExitCode == nil {
		t.Outcome = "" // nothing says how it went
	}
}

// commandTool takes a command out of the shell that Codex runs it in.
func commandTool(id string, holder normalize.Value) envelope.Tool {
	command := holder.Get("command", "cmd")
	if argv := slices.Collect(command.Elements()); len(argv) >= 3 {
		flag := argv[len(argv)-2].String()
		isPosixShell := len(argv) == 3 && (flag == "-lc" || flag == "-c")
		if isPosixShell || flag == "-Command" {
			command = argv[len(argv)-1]
		}
	}
	return adapters.Tool("Bash", id, command)
}

// patchTool writes a list of changes in the format of apply_patch.
func patchTool(id string, changes normalize.Value) envelope.Tool {
	tool := adapters.Tool("apply_patch", id, normalize.Value{})
	patch := []string{"*** Begin Patch\n"}
	for path, change := range changes.Members() {
		tool.Paths = append(tool.Paths, path)
		switch change.Get("type").String() {
		case "add":
			patch = append(patch, "*** Add File: ", path, "\n", signed("+", change.Get("content").String()))
		case "delete":
			patch = append(patch, "*** Delete File: ", path, "\n", signed("-", change.Get("content").String()))
		default:
			patch = append(patch, "*** Update File: ", path, "\n")
			if to := change.Get("move_path").String(); to != "" {
				tool.Paths, patch = append(tool.Paths, to), append(patch, "*** Move to: ", to, "\n")
			}
			patch = append(patch, strings.TrimSuffix(change.Get("unified_diff").String(), "\n"), "\n")
		}
	}
	tool.Patch = strings.Join(patch, "") + "*** End Patch\n"
	return tool
}

// signed returns a file's content as the lines of a diff.
func signed(sign, content string) string {
	var lines strings.Builder
	for line := range strings.Lines(content) {
		lines.WriteString(sign + strings.TrimSuffix(line, "\n") + "\n")
	}
	return lines.String()
}
