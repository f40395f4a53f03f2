package hookledger

import (
	"bytes"
	"errors"
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
	"github.com/hookledger/hookledger/veto"
)

var errPayloadTimedOut = errors.New("the rest of the payload did not arrive in time")

// missingPart returns why the host will act on more of a payload than was read, or nil.
func missingPart(f Firing, decodeErr error) error {
	switch {
	case errors.Is(decodeErr, normalize.ErrTooLarge):
		return decodeErr
	case decodeErr != nil && f.TimedOut:
		return errPayloadTimedOut
	}
	return nil
}

// mayRunCommand reports whether a call has a command, or may have one in the missing part of its payload.
func (o *Options) mayRunCommand(call *adapters.Occurrence, missing error) bool {
	tool := &call.Data.Tool
	if o.traits(call.Agent).ShellText(tool) != "" {
		return true
	}
	nameIsMissing := tool.Name == "" && tool.Input != nil
	return missing != nil && (tool.Class == taxonomy.ClassShell || nameIsMissing)
}

// judge puts a call, unredacted, before the veto. missing says why it is not whole, or is nil.
func (o *Options) judge(
	adapter *adapters.Adapter, call *adapters.Occurrence, files []veto.Use, place normalize.Place, missing error,
) envelope.Veto {
	tool := &call.Data.Tool
	site := o.site(place)
	site.PersistentShell = adapter.PersistentShell && !filepath.IsAbs(tool.Dir)
	if tool.Dir != "" {
		place = normalize.Locate(o.Files, resolvePath(call.Cwd, site.ExpandHome(tool.Dir)))
		site = enter(site, place)
	}
	policy := o.policy(place)
	var shells Shells
	if site.PersistentShell && tool.Dir == "" && o.Shells != nil {
		shells = o.Shells()
		site.Entered = shells.Folders(call)
	}
	judged := veto.Call{Command: o.traits(call.Agent).ShellText(tool), Files: files, Site: site}
	verdict, losses := policy.Judge(judged)
	if verdict.Rule == "" && missing != nil && o.mayRunCommand(call, missing) {
		verdict = policy.Unread(missing)
	}
	decided := o.decideAndKeep(call, place, verdict, losses)
	if shells != nil && decided.Decision != envelope.Deny {
		if folder, moves := judged.LastFolder(); moves {
			shells.Enter(call, place, folder)
		}
	}
	return decided
}

// decideAndKeep is decide for a call that runs only once its losses have been kept.
func (o *Options) decideAndKeep(call *adapters.Occurrence, place normalize.Place, verdict veto.Verdict, losses []veto.Loss) envelope.Veto {
	decided := o.decide(call, place, verdict)
	if decided.Decision == envelope.Deny || len(losses) == 0 || o.Keep == nil {
		return decided
	}
	err := o.Keep(call, place, losses, decided.Decision == envelope.Permit)
	if err == nil {
		return decided
	}
	decided = o.decide(call, place, veto.NotKeptBecause(err))
	if decided.Decision == envelope.Permit {
		_ = o.Keep(call, place, losses, true) // see Options.Keep
	}
	return decided
}

// decide turns a verdict into the answer to a call, which a permit may change.
func (o *Options) decide(call *adapters.Occurrence, place normalize.Place, verdict veto.Verdict) envelope.Veto {
	v := envelope.Veto{Rule: verdict.Rule, Reason: verdict.Reason}
	switch {
	case verdict.Rule == "":
	case !verdict.Deny:
		v.Decision = envelope.Warn
	case !verdict.Final() && o.Permit != nil && o.Permit(call, place, verdict):
		v.Decision, v.Reason = envelope.Permit, ""
	default:
		v.Decision = envelope.Deny
	}
	return v
}

// Check judges a command as Process would if it ran in a place: under o.Policy,
// and with a look at o.Files to tell whether "git checkout X" names a file.
func (o *Options) Check(command string, place normalize.Place) veto.Verdict {
	verdict, _ := o.policy(place).Judge(veto.Call{Command: command, Site: o.site(place)})
	return verdict
}

func (o *Options) policy(place normalize.Place) veto.Policy {
	var policy veto.Policy
	if o.Policy != nil {
		policy = o.Policy(place)
	}
	if files := o.Files; files != nil && policy.IsFile == nil && filepath.IsAbs(place.Dir) {
		policy.IsFile = func(dir, operand string) bool {
			dir = resolvePath(place.Dir, dir)
			if _, err := files.Stat(resolvePath(dir, operand)); err != nil {
				return false
			}
			return !namesRef(files, normalize.Locate(files, dir).GitDir, operand)
		}
	}
	return policy
}

func resolvePath(dir, path string) string {
	path = filepath.FromSlash(path)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// namesRef reports whether git would take name for a branch or tag rather than
// a path. Where a remote has such a branch, git refuses to choose, which is safe too.
func namesRef(files normalize.Files, gitDir, name string) bool {
	if gitDir == "" {
		return false
	}
	if _, err := files.Stat(filepath.Join(gitDir, "reftable")); err == nil || name == "HEAD" {
		return true // refs that cannot be read here may hold anything, and a wrong denial is worse
	}
	refs := []string{"refs/heads/" + name, "refs/tags/" + name, "refs/remotes/" + name}
	config, _ := files.ReadFile(filepath.Join(gitDir, "config")) // a missing file names nothing
	for line := range strings.Lines(string(config)) {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(line), `[remote "`); ok {
			remote, _, _ := strings.Cut(rest, `"`)
			refs = append(refs, "refs/remotes/"+remote+"/"+name)
		}
	}
	packed, _ := files.ReadFile(filepath.Join(gitDir, "packed-refs"))
	for _, ref := range refs {
		info, err := files.Stat(filepath.Join(gitDir, ref))
		isLoose := err == nil && !info.IsDir()
		if isLoose || bytes.Contains(packed, []byte(" "+ref+"\n")) {
			return true
		}
	}
	return false
}
