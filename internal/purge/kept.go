package purge

import (
	"bytes"
	"context"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/rescue"
	"github.com/hookledger/hookledger/internal/textio"
)

func (h *Home) planKept(ctx context.Context, p *Plan) (err error) {
	p.Kept, err = h.Kept.Pick(h.keptPicker(ctx, p))
	return err
}

// eraseKept picks again, for what has been kept since the plan. A purge that the user
// asked for also removes the copies that a killed hook left without a record.
func (h *Home) eraseKept(ctx context.Context, p *Plan) error {
	if p.request.followed != nil && len(p.Kept) == 0 {
		return nil
	}
	return h.Kept.Erase(ctx, h.keptPicker(ctx, p))
}

// keptPicker picks the kept files that go with a plan: those of the calls whose
// events go, and those that the request picks itself, which may have no event.
func (h *Home) keptPicker(ctx context.Context, p *Plan) func(rescue.Version) bool {
	r := &p.request
	erased := setOf(keysOf(p.Erased))
	namesEvents := len(r.Events) > 0 || r.followed != nil
	callMatches := map[*rescue.Call]bool{}
	contentMatches := map[string]bool{} // by hash
	return func(v rescue.Version) bool {
		matches := cached(callMatches, v.Call, func() bool { return h.owns(v.Call) && r.Matches(asEvent(v.Call)) })
		switch {
		case !matches:
			return false
		case erased[v.Call.Key]:
			return true
		case namesEvents:
			return false
		case !r.byContent() || r.picksFile(v.Path) || r.picksFile(v.Call.Command):
			return true
		}
		return !v.InGit && cached(contentMatches, v.Hash, func() bool { return r.picksCopy(ctx, v) })
	}
}

func cached[K comparable](answers map[K]bool, key K, ask func() bool) bool {
	if _, known := answers[key]; !known {
		answers[key] = ask()
	}
	return answers[key]
}

// owns reports whether a call's copies are this home's to erase. The homes of one
// user share a store, and a home that has been moved is known by its old name.
func (h *Home) owns(c *rescue.Call) bool {
	return !fsx.MayExist(c.Home) || fsx.SameFile(c.Home, h.Dir)
}

// asEvent returns as much of a call as a query looks at.
func asEvent(c *rescue.Call) *event {
	return &event{Agent: c.Agent, SessionID: c.SessionID, Project: c.Project, OccurredAt: c.KeptAt}
}

func (r *Request) picksCopy(ctx context.Context, v rescue.Version) bool {
	var content bytes.Buffer
	if err := v.WriteCopy(ctx, &content); err != nil {
		return ctx.Err() == nil // it may hold anything, and cannot be restored
	}
	hasBytes := r.Secrets == nil && bytes.Contains(content.Bytes(), []byte(r.Text))
	return hasBytes || r.picksFile(textio.Decode(content.Bytes()))
}
