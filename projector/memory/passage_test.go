package memory

import "testing"

func TestAWordingIsFoundAgainByItsID(t *testing.T) {
	for prompt, want := range map[string]string{
		"Fix it. By the way, we deploy on Fridays, so be quick":            "We deploy on Fridays.",
		"ok\n- **Never**   pass --force (ever)\n- and go on":               "Never pass --force (ever).",
		"Hm. We're dropping Jest!\n\nSo it's Vitest from here on. Port it": "We're dropping Jest. It's Vitest from here on.",
		"Use a queue, e.g. NATS, for jobs.":                                "Use a queue, e.g. NATS, for jobs.",
		"İzmir is slow, so DEPLOY from İstanbul":                           "DEPLOY from İstanbul.",
		"src/gen is generated":                                             "src/gen is generated.",
		"先修这个。以后不要用npm，谢谢":                                                 "以后不要用npm。",
	} {
		if got := findPassage(prompt, "shop", idOf("shop", want)); got != want {
			t.Errorf("in %q found %q, want %q", prompt, got, want)
		}
		if got := findPassage(prompt, "blog", idOf("shop", want)); got != "" {
			t.Errorf("in %q found %q for another project's id", prompt, got)
		}
	}
}
