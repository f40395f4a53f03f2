package importer

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

type event = envelope.HookEventEnvelope

// A part is something that one record of an event may have, and another lack.
type part struct {
	in   func(e *event) bool
	copy func(to, from *event)
}

// allParts lists what a transcript may know of an event, and a hook not.
// Durations and call ids are left out: for them nearly every event would be stored twice.
var allParts = [...]part{
	{func(e *event) bool { return e.Data.Prompt != "" }, func(to, from *event) { to.Data.Prompt = from.Data.Prompt }},
	{func(e *event) bool { return e.Data.Tool.Outcome != envelope.Failed }, copyDenial},
	{func(e *event) bool { return e.Project != e.Cwd }, func(to, from *event) { to.Project = from.Project }},
	{func(e *event) bool { return e.ParentSessionID == "" }, func(to, _ *event) { to.ParentSessionID = "" }},
	{hasOverwrite, copyOverwrite},
	{func(e *event) bool { return e.Data.Typed != "" }, func(to, from *event) { to.Data.Typed = from.Data.Typed }},
	{func(e *event) bool { return e.Data.Generated }, func(to, _ *event) { to.Data.Generated = true }},
	{func(e *event) bool { return e.Data.ForkedFrom != "" }, func(to, from *event) { to.Data.ForkedFrom = from.Data.ForkedFrom }},
	{func(e *event) bool { return tellsWhoDrives(e) && e.Routing.Headless }, func(to, _ *event) { to.Routing.Headless = true }},
	{func(e *event) bool { return tellsWhoDrives(e) && e.Routing.Sender != "" }, copySender},
	{hasRoute, copyRoute},
	{func(e *event) bool { return e.Data.Response != "" }, func(to, from *event) { to.Data.Response = from.Data.Response }},
	{func(e *event) bool { return e.Data.Outcome != "" }, func(to, from *event) { to.Data.Outcome = from.Data.Outcome }},
	{func(e *event) bool { return e.Data.Error.Message != "" }, func(to, from *event) { to.Data.Error = from.Data.Error }},
	{func(e *event) bool { return e.Data.Message != "" }, func(to, from *event) { to.Data.Message = from.Data.Message }},
	{func(e *event) bool { return e.Data.Title != "" }, func(to, from *event) { to.Data.Title = from.Data.Title }},
	{func(e *event) bool { return e.Data.Tool.Output != "" }, func(to, from *event) { to.Data.Tool.Output = from.Data.Tool.Output }},
	{func(e *event) bool { return e.Data.Tool.Outcome != "" }, copyResult},
	{func(e *event) bool { return e.Data.Tool.ExitCode != nil }, copyResult},
	{func(e *event) bool { return e.SubagentID != "" }, func(to, from *event) { to.SubagentID = from.SubagentID }},
	{func(e *event) bool { return e.ParentSessionID != "" }, func(to, from *event) { to.ParentSessionID = from.ParentSessionID }},
}

// priceParts lists what names a token count and decides its price. They are no content,
// so a partial event may gain them too.
var priceParts = [...]part{
	{func(e *event) bool { return e.Data.ResponseID != "" }, func(to, from *event) { to.Data.ResponseID = from.Data.ResponseID }},
	{func(e *event) bool { return e.Routing.Model != "" }, func(to, from *event) { to.Routing.Model = from.Routing.Model }},
	{func(e *event) bool { return e.Data.Usage.Summed }, func(to, _ *event) { to.Data.Usage.Summed = true }},
	{func(e *event) bool { return e.Data.Usage.Tier != "" }, func(to, from *event) { to.Data.Usage.Tier = from.Data.Usage.Tier }},
	{func(e *event) bool { return e.Data.Usage.CostUSD > 0 }, func(to, from *event) { to.Data.Usage.CostUSD = from.Data.Usage.CostUSD }},
	{
		func(e *event) bool { return e.Data.Usage.CacheWrite1hTokens > 0 },
		func(to, from *event) { to.Data.Usage.CacheWrite1hTokens = from.Data.Usage.CacheWrite1hTokens },
	},
}

// tellsWhoDrives reports whether readers ask an event who is behind its turn.
func tellsWhoDrives(e *event) bool {
	return e.Kind == taxonomy.SessionStart || e.Kind == taxonomy.PromptSubmit || e.Kind == taxonomy.TurnEnd
}

func copySender(to, from *event) {
	to.Routing.Sender, to.Routing.Owner = from.Routing.Sender, from.Routing.Owner
	if to.Via == envelope.ViaHistory { // a hook knows its platform
		to.Routing.Platform = cmp.Or(from.Routing.Platform, to.Routing.Platform)
	}
}

// copyRoute says by which way a turn came, where that is not known yet.
func copyRoute(to, from *event) {
	t, f := &to.Routing, &from.Routing
	t.Platform, t.Source, t.Profile = cmp.Or(t.Platform, f.Platform), cmp.Or(t.Source, f.Source), cmp.Or(t.Profile, f.Profile)
}

// hasRoute takes a hook's payload to say all that its host tells.
func hasRoute(e *event) bool { return e.Via == "" || tellsWhoDrives(e) && e.Routing.Platform != "" }

// copyResult says how a call ended, unless the hook knew that it ended badly.
func copyResult(to, from *event) {
	t, f := &to.Data.Tool, &from.Data.Tool
	if t.ExitCode == nil {
		t.ExitCode = f.ExitCode
	}
	if t.Error == "" && f.Outcome != "" {
		t.Outcome, t.Error = f.Outcome, f.Error
	}
	if t.DurationMS == 0 {
		t.DurationMS = f.DurationMS
	}
}

// copyDenial says that what was taken for a failure was a refusal.
func copyDenial(to, _ *event) { to.Data.Tool.Outcome = envelope.Denied }

// hasOverwrite reports whether an event says what a write replaced. A hook's
// payload is taken to say all that its host tells.
func hasOverwrite(e *event) bool { return e.Via == "" || adapters.HasOverwrite(&e.Data.Tool) }

func copyOverwrite(to, from *event) {
	to.Data.Tool.Edits, to.Data.Tool.Patch = from.Data.Tool.Edits, from.Data.Tool.Patch
}

// parts has a bit for each of allParts that an event has, and then for each of priceParts.
type parts uint32

// The first of allParts.
const (
	promptPart parts = 1 << iota
	denialPart
	projectPart
	noParentPart
)

// partsOf takes a partial event to have them all, since it must stay without content.
func partsOf(e *event) (has parts) {
	for i, part := range allParts {
		if e.Partial || part.in(e) {
			has |= 1 << i
		}
	}
	return has | pricePartsOf(e)
}

func pricePartsOf(e *event) (has parts) {
	for i, part := range priceParts {
		if e.Kind == taxonomy.TurnUsage && part.in(e) {
			has |= 1 << (len(allParts) + i)
		}
	}
	return has
}

// offered returns the parts that may be taken from an item.
func (s *session) offered(it *item) parts {
	if it.e.Partial {
		return pricePartsOf(it.e)
	}
	offered := partsOf(it.e)
	if s.enriching { // not even a subagent's
		offered &^= promptPart
	}
	if !it.inFork { // which an earlier reader took for a subagent
		offered &^= noParentPart
	}
	if !it.checkoutGone { // otherwise a change of name is a move, not a correction
		offered &^= projectPart
	}
	if it.e.Data.Tool.Outcome != envelope.Denied {
		offered &^= denialPart
	}
	return offered
}

// supplement records that an item is the recorded event of a key, which has some parts.
func (s *session) supplement(key string, has parts, it *item) {
	if s.offered(it)&^has == 0 {
		s.im.Counts.Duplicates++
	} else {
		s.supplements[key] = it
	}
}

// revise gives each recorded event the parts that it lacks, in a revision.
func (s *session) revise(ctx context.Context) error {
	if len(s.supplements) == 0 {
		return nil
	}
	defer clear(s.supplements)
	if s.im.inBatch[s.sessionName] && s.stream.stop != nil { // start from where they were moved to
		if err := s.im.Flush(ctx); err != nil {
			return err
		}
	}
	byLine := func(a, b string) int { return cmp.Compare(s.supplements[a].line, s.supplements[b].line) }
	keys := slices.SortedFunc(maps.Keys(s.supplements), byLine)
	for keys := range slices.Chunk(keys, revisedAtOnce) {
		events, err := s.im.Ledger.Lookup(ctx, s.agent, s.id, keys...)
		for i := 0; err == nil && i < len(keys); i++ {
			if e := events[keys[i]]; e != nil {
				s.reviseOne(e, s.supplements[keys[i]])
				err = s.im.flushIfFull(ctx)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

const revisedAtOnce = 256

func (s *session) reviseOne(e *event, it *item) {
	missing := s.offered(it) &^ partsOf(e)
	if missing == 0 { // another import has just done it
		return
	}
	for i, part := range slices.Concat(allParts[:], priceParts[:]) {
		if missing&(1<<i) != 0 {
			part.copy(e, it.e)
		}
	}
	if e.Blob.SHA256 != "" && e.Via == "" {
		// With its raw back in it, it keeps its blob however large it has become.
		if raw, err := s.im.Ledger.Blob(e); err == nil {
			e.Raw, e.Blob = raw, envelope.Blob{}
		}
	}
	s.im.markRevised(e)
	s.im.queue(e, it.provenance(revising))
}

// markRevised makes a changed event the next revision of the stored one.
func (im *Importer) markRevised(e *event) {
	e.ID = envelope.NewID(im.now())
	e.Revision++
}
