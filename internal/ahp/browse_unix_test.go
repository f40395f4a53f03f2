//go:build unix

package ahp

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/hookledger/hookledger/internal/ahp/ahptest"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/fsx"
)

func TestAClientCanPickAFolder(t *testing.T) {
	r := newRunRig(t).serve()
	r.Must(os.Mkdir(filepath.Join(r.folder, "my shop"), 0o700))
	r.Must(os.Symlink("my shop", filepath.Join(r.folder, "link")))
	r.Must(os.Symlink("gone", filepath.Join(r.folder, "broken")))
	r.Must(syscall.Mkfifo(filepath.Join(r.folder, "pipe"), 0o600))

	c := ahptest.Dial(t, r.url)
	var hello initializeResult
	c.Call("initialize", ahptest.Params{"clientId": "editor", "protocolVersions": protocol.Versions()}, &hello)
	at := func(name string) ahptest.Params { return ahptest.Params{"uri": hello.DefaultDirectory + "/" + name} }
	var listed resourceListResult
	c.Call("resourceList", at(""), &listed)
	if want := []directoryEntry{{"broken", "file"}, {"link", "directory"}, {"my shop", "directory"}, {"pipe", "file"}}; !slices.Equal(listed.Entries, want) {
		t.Errorf("listed %v; want %v", listed.Entries, want)
	}
	var target, link resourceResolveResult
	c.Call("resourceResolve", at("link"), &target)
	c.Call("resourceResolve", ahptest.Params{"uri": at("link")["uri"], "followSymlinks": false}, &link)
	if target.Type != "directory" || target.URI != protocol.FileURI(fsx.ResolveLinks(r.folder))+"/my%20shop" || link.Type != "symlink" {
		t.Errorf("resolved %+v, and without following %+v", target, link)
	}
	refused(t, c.Try("resourceList", at("pipe"), nil), protocol.CodeNotFound, "not a directory")
	refused(t, c.Try("resourceResolve", at("broken"), nil), protocol.CodeNotFound, "no such file")
	refused(t, c.Try("resourceList", ahptest.Params{"uri": "."}, nil), protocol.CodeInvalidParams, "file: URI")
}

func TestAWatcherSeesNoFiles(t *testing.T) {
	r := newRunRig(t)
	r.listen(r.newHost())
	for _, method := range []string{"resourceList", "resourceResolve"} {
		refusal := r.join("watcher").Try(method, ahptest.Params{"uri": protocol.FileURI(r.folder)}, nil)
		refused(t, refusal, protocol.CodePermissionDenied, "--allow-run")
	}
}
