package health

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/dream"
	"github.com/hookledger/hookledger/projector/model"
)

// ModelUse tells how the model has fared, and calls nothing. The first finding is
// the whole model's, and one for each host that was asked follows. None is
// broken, since the rules work without it.
func (c *Checker) ModelUse(_ context.Context) ([]Finding, error) {
	g := dream.NewGuard(c.Home, c.Settings, c.OwnModel, c.Adapters)
	if g == nil {
		return nil, nil
	}
	u, unread := g.Usage()
	backlog, err := dream.ReadBacklog(g.State)
	err = cmp.Or(unread, err)
	limit := c.Model.DailyTokens
	callHeldBack := limit > 0 && u.Capped == limit

	var hosts []Finding
	trouble := c.modelFailure("", &u.Record)
	for _, host := range slices.Sorted(maps.Keys(u.Hosts)) {
		record := u.Of(host)
		failure := c.modelFailure(host, record)
		f := failure.finding(fmt.Sprintf("%s: %s and %d tokens today", host, textx.Plural(record.Calls, "call"), record.Tokens))
		f.Agent = host
		hosts = append(hosts, f)
		if trouble.code == OK && failure.code != OK {
			trouble = modelTrouble{code: failure.code, problem: host + ": " + failure.problem}
		}
	}
	switch {
	case err != nil:
		trouble = modelTrouble{code: "model-state-damaged", problem: err.Error()}
	case g.Broken != nil:
		trouble = modelTrouble{"model-unusable", g.Broken.Error(), "correct [model], or the environment that the agents start in"}
	case !dream.Allowed(c.Home, c.Settings):
		trouble = modelTrouble{code: "model-idle", problem: "it is used only while recording is on and memory.mode is full"}
	case trouble.code != OK:
	case callHeldBack, u.Tokens >= limit:
		trouble = modelTrouble{"model-capped", "the daily cap is reached", "wait for midnight UTC, or raise model.daily_tokens"}
	}
	detail := fmt.Sprintf("%s: %s and %d of %d tokens today, %s waiting",
		g.Label, textx.Plural(u.Calls, "call"), u.Tokens, limit, textx.Plural(backlog.Waiting, "turn"))
	if backlog.SetAside > 0 {
		detail += fmt.Sprintf(", %d set aside", backlog.SetAside)
	}
	return append([]Finding{trouble.finding(detail)}, hosts...), nil
}

type modelTrouble struct {
	code          Code
	problem, next string
}

func (t modelTrouble) finding(detail string) Finding {
	return Finding{Check: "model", Code: t.code, Detail: textx.Join("; ", detail, t.problem), Next: t.next}
}

// modelFailure reads the record of a host, or of the model itself for "".
func (c *Checker) modelFailure(host string, r *model.Record) modelTrouble {
	paused := c.Now.Before(r.Until)
	retry := "the next sync tries again"
	if paused {
		retry = "a sync after " + c.minute(r.Until) + " tries again, and hookledger sync --retry does so now"
	}
	switch {
	case r.NoProgram:
		return modelTrouble{"model-no-program", r.Problem, "run hookledger sync once in a terminal where " + host + " starts"}
	case r.LoggedOut:
		return modelTrouble{"model-logged-out", r.Problem, "log in to " + host + "; " + retry}
	case r.Limited && paused:
		return modelTrouble{code: "model-rate-limited", problem: "rate-limited until " + c.minute(r.Until)}
	case r.Failures > 0:
		problem := fmt.Sprintf("%s in a row, the last with: %s", textx.Plural(r.Failures, "failed call"), r.Problem)
		return modelTrouble{"model-failing", problem, retry}
	}
	return modelTrouble{code: OK}
}

func (c *Checker) minute(t time.Time) string {
	return t.In(c.Now.Location()).Format("2006-01-02 15:04")
}
