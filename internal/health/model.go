package health

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/dream"
)

// ModelUse tells how the model has fared, and calls nothing. No finding is
// broken, since the rules work without it.
func (c *Checker) ModelUse(_ context.Context) ([]Finding, error) {
	g := dream.NewGuard(c.Home, c.Settings, c.OwnModel)
	if g == nil {
		return nil, nil
	}
	u, unread := g.Usage()
	backlog, err := g.Backlog()
	limit := c.Model.DailyTokens
	f := Finding{Check: "model", Code: OK}
	var problem string
	err = cmp.Or(unread, err)
	switch {
	case err != nil:
		f.Code, problem = "model-state-damaged", err.Error()
	case !dream.Allowed(c.Home, c.Settings):
		f.Code, problem = "model-idle", "it is not asked during a pause, or unless memory.mode is full"
	case g.Broken() != nil:
		f.Code, problem, f.Next = "model-unusable", g.Broken().Error(), "correct [model], or the environment that the agents start in"
	case u.Limited && c.Now.Before(u.Until):
		f.Code, problem = "model-rate-limited", "rate-limited until "+c.minute(u.Until)
	case u.Failures > 0:
		f.Code, problem = "model-failing", fmt.Sprintf("%s in a row, the last with: %s", textx.Plural(u.Failures, "failed call"), u.Problem)
		f.Next = "the next sync tries again"
		if c.Now.Before(u.Until) {
			f.Next = "a sync after " + c.minute(u.Until) + " tries again"
		}
	case u.Capped == limit && limit > 0 || u.Tokens >= limit:
		f.Code, problem, f.Next = "model-capped", "the daily cap is reached", "wait for midnight UTC, or raise model.daily_tokens"
	}
	f.Detail = fmt.Sprintf("%s: %s and %d of %d tokens today, %s waiting",
		g.Label(), textx.Plural(u.Calls, "call"), u.Tokens, limit, textx.Plural(backlog.Waiting, "turn"))
	if backlog.SetAside > 0 {
		f.Detail += fmt.Sprintf(", %d set aside", backlog.SetAside)
	}
	if problem != "" {
		f.Detail += "; " + problem
	}
	return []Finding{f}, nil
}

func (c *Checker) minute(t time.Time) string {
	return t.In(c.Now.Location()).Format("2006-01-02 15:04")
}
