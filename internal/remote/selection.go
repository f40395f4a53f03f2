package remote

import (
	"fmt"
	"slices"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/taxonomy"
)

// A selection is all that decides which events a sink gets, and how much of them.
type selection struct {
	// Since is as it was written, and From the time that it meant then.
	Since   string         `json:"since"`
	From    time.Time      `json:"from,omitzero"`
	Filter  config.Filter  `json:"filter"`
	Capture config.Capture `json:"capture"`
	// Renamed are the projects that pass the filter only under a later name.
	Renamed []string `json:"renamed,omitempty"`
}

// covers reports whether a sink that has all of s has all of next too.
func (s *selection) covers(next *selection) bool {
	if next.From.Before(s.From) {
		return false
	}
	return s.coversFilter(next) && s.coversExclusions(next) && s.coversContent(next)
}

func (s *selection) coversFilter(next *selection) bool {
	was, is := &s.Filter, &next.Filter
	// An empty list lets everything pass.
	noWider := func(was, is []string) bool { return len(was) == 0 || len(is) > 0 && subset(is, was) }
	lists := noWider(was.Projects, is.Projects) && noWider(was.Agents, is.Agents) && noWider(was.Kinds, is.Kinds)
	renamed := len(was.Projects) == 0 || subset(next.Renamed, s.Renamed)
	relayed := !was.NoRelay || is.NoRelay
	return lists && renamed && relayed
}

func (s *selection) coversExclusions(next *selection) bool {
	return subset(s.Capture.ExcludeProjects, next.Capture.ExcludeProjects) && subset(s.Capture.ExcludePaths, next.Capture.ExcludePaths)
}

func (s *selection) coversContent(next *selection) bool {
	if next.metadataOnly() {
		return true
	}
	return !s.metadataOnly() && subset(s.Capture.MetadataProjects, next.Capture.MetadataProjects)
}

func (s *selection) metadataOnly() bool {
	return s.Filter.MetadataOnly || s.Capture.Mode == hookledger.CaptureMetadata
}

func subset(part, whole []string) bool {
	return !slices.ContainsFunc(part, func(s string) bool { return !slices.Contains(whole, s) })
}

// pickEncoded is pick, and makes e what the sink gets. It decodes the content only if
// the choice depends on it, or it may change.
func (s *selection) pickEncoded(c *home.Settings, e *sinks.Encoded, predatesRedaction bool) (bool, error) {
	redactor := c.Redactor()
	mayHoldSecret := predatesRedaction || redactor.HasPatterns()
	head := &e.Head
	if e.JSON != nil && head.Kind != taxonomy.LedgerPurge {
		if head.OccurredAt.Before(s.From) || !c.Passes(&s.Filter, head) {
			return false, nil
		}
		needsContent := mayHoldSecret || s.Filter.MetadataOnly || len(c.Capture.ExcludePaths) > 0
		if !needsContent && c.Keep(head) == hookledger.CaptureFull {
			return true, nil
		}
	}
	err := decode(e)
	if err != nil || !s.pick(c, head) {
		return false, err
	}
	if mayHoldSecret && head.Kind != taxonomy.LedgerPurge {
		redactor.Envelope(head)
	}
	return true, nil
}

// decode makes Head the whole envelope.
func decode(e *sinks.Encoded) error {
	if e.JSON == nil {
		return nil
	}
	key := e.Head.IdempotencyKey
	if err := e.Head.UnmarshalJSON(e.JSON); err != nil {
		return fmt.Errorf("event %s is damaged: %w; run hookledger check --repair", key, err)
	}
	e.JSON = nil
	return nil
}

// pick reports whether the sink gets e, and drops content that it does not. Today's config
// applies, whatever the config was when e was recorded.
func (s *selection) pick(c *home.Settings, e *envelope.HookEventEnvelope) bool {
	if e.Kind == taxonomy.LedgerPurge && len(e.Data.Targets) > 0 {
		// It holds keys only, and a filter must not keep others from erasing their copies.
		return !e.OccurredAt.Before(s.From)
	}
	if e.OccurredAt.Before(s.From) || !c.Passes(&s.Filter, e) {
		return false
	}
	capture := c.Keep(e)
	if capture == hookledger.CaptureOff {
		return false
	}
	if capture == hookledger.CaptureMetadata || s.Filter.MetadataOnly {
		*e = e.MetadataOnly()
	}
	return true
}
