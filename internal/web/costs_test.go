package web_test

import (
	"fmt"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/taxonomy"
)

func TestTheOverviewLeavesOutNoModel(t *testing.T) {
	testenv.Slow(t)
	const ownRows = 200
	r := &recorder{Machine: testenv.New(t)}
	r.add("claude", "s", taxonomy.PromptSubmit)
	for i := range ownRows + 2 {
		e := r.add("claude", "s", taxonomy.TurnUsage)
		e.Routing.Model, e.Data.Usage = fmt.Sprint("model-", i), envelope.Usage{OutputTokens: int64(1000 - i)}
	}
	r.write()
	s := start(r.Machine, "ui")
	s.page("/", ">model-199<", ">all others<", "0 in, 1599 out", ">unpriced<", "list prices")

	r.Write(".hookledger/config.toml", "[prices.model-0]\noutput = 2000\n")
	s.page("/", ">$2.00<", "$2.00&#43;")
	s.page("/sessions", "$2.00&#43;", "unpriced tokens")
	s.page("/sessions/claude/s", "$2.00 and 180.7k unpriced tokens")
}
