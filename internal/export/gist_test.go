package export

import "testing"

func TestATableInAReplyIsLeftOutOrListed(t *testing.T) {
	const (
		markdown = "| Test | Time |\n|---|--:|\n| cart | 3 s |\n| tax | |\n"
		drawn    = "┌──────┬──────┐\n│ Test │ Time │\n├──────┼──────┤\n│ cart │ 3 s  │\n│ tax  │      │\n└──────┴──────┘\n"
		listed   = "Test, Time; cart, 3 s; tax"
	)
	for reply, want := range map[string]string{
		"Two are slow.\n\n" + markdown + "\nI left them.": "Two are slow. I left them.",
		"Two are slow.\n" + drawn + "I left them.":        "Two are slow. I left them.",
		markdown: listed,
		drawn:    listed,
		"Test | Time\r\n--- | ---\r\ncart | 3 s\r\ntax |": listed,
		"## Results\n\n" + markdown:                       "Results " + listed,
		"---\n\n```\nSlow:\n\n" + markdown + "```":        "Slow: " + listed,
		"Run `ls | wc -l` or\n`ls | head`.":               "Run ls | wc -l or ls | head.",
		"```sh\nls | wc -l\n```":                          "ls | wc -l",
	} {
		if got := gist(reply, replyWidth); got != want {
			t.Errorf("%q\n got %q\nwant %q", reply, got, want)
		}
	}
}
