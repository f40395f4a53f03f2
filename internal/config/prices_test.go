package config

import (
	"strings"
	"testing"
)

func TestPrices(t *testing.T) {
	c, err := load(saveAs(t, "config.toml", "[prices.\"GPT-5.4\"]\ninput = 2\noutput = 0.0\n"))
	if err != nil {
		t.Fatal(err)
	}
	if p := c.Prices["GPT-5.4"]; *p.Input != 2 || *p.Output != 0 || p.CacheRead != nil {
		t.Errorf("price = %+v", p)
	}
	for text, want := range map[string]string{
		"[prices.m]\ninput = -1":          `prices."m".input is -1; give dollars`,
		"[prices.m]\noutput = nan":        `prices."m".output is NaN`,
		"[prices.m]\ncache_read = inf":    `prices."m".cache_read is +Inf`,
		"[prices.m]\ninput = '$3'":        "prices.m.input must be a number",
		"[prices.m]\nouptut = 3":          `did you mean "prices.m.output"`,
		"[prices.m]\nprompt = 3":          "with input, output",
		"[prices.gpt-5.4]\ninput = 3":     "in quotes",
		"[prices]\ninput = 3":             "prices.input must be a table",
		"[prices.'']\ninput = 3":          "names no model",
		"[price.\"my-model\"]\ninput = 3": `did you mean "prices"`,
	} {
		_, err := load(saveAs(t, "config.toml", text))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", text, err, want)
		}
	}
}
