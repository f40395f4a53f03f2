package edits

import (
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
)

// hereString matches PowerShell's heredoc, with the rest of its first and last lines.
var hereString = textx.LazyRegexp(`(?m)^(.*)@['"]\r?\n((?s:.*?))\r?\n['"]@(.*)$`)

// writingCmdlet matches a cmdlet or a redirection that writes, and the path that it is given.
var writingCmdlet = textx.LazyRegexp(`(?i)(Set-Content|Add-Content|Out-File|>>?)` +
	`(?:\s+-Encoding\s+\S+|\s+-\w+)*` + // options
	`\s+(?:"([^"]+)"|'([^']+)'|([^\s;|(-][^\s;|]*))`, // the path
)

// powerShell reads the here-strings that go straight into a file or to apply_patch.
func (b *builder) powerShell(script string) {
	if !strings.Contains(script, "\n'@") && !strings.Contains(script, "\n\"@") {
		return
	}
	for _, parts := range hereString().FindAllStringSubmatch(script, -1) {
		text, around := parts[2], parts[1]+" "+parts[3]
		if strings.HasPrefix(text, beginPatch) && strings.Contains(script, "apply_patch") {
			b.patch(text, "")
			continue
		}
		cmdlet := writingCmdlet().FindStringSubmatch(around)
		if cmdlet == nil {
			continue
		}
		file := cmdlet[2] + cmdlet[3] + cmdlet[4]
		appends := cmdlet[1] == ">>" || strings.EqualFold(cmdlet[1], "Add-Content") || strings.Contains(strings.ToLower(around), "-append")
		if !strings.Contains(file, "$") {
			b.redirected(file, text, appends)
		}
	}
}
