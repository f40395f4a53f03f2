package cli

import (
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/export"
	"github.com/hookledger/hookledger/internal/gateway"
	"github.com/hookledger/hookledger/internal/health"
	"github.com/hookledger/hookledger/internal/importer"
	"github.com/hookledger/hookledger/internal/remote"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/projector/skills"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// jsonShapes has, for each command, the fields of each kind of line that its --json prints.
var jsonShapes = map[string][]map[string]string{
	"blame":              {shape(sessions.BlamedLine{})},
	"check":              {shape(jsonl.Problem{})},
	"compress":           {shape(jsonl.Compressed{})},
	"config show":        {shape(configRow{})},
	"consume":            {shape(remote.ConsumeCounts{})},
	"digest":             {shape(export.ProjectDigest{})},
	"doctor":             {shape(health.Finding{})},
	"dream":              {shape(memory.Change{})},
	"dream log":          {shape(memory.Change{})},
	"events":             {shape(envelope.HookEventEnvelope{}, "purged", "outline")},
	"handoff":            {shape(export.Brief{})},
	"import":             {shape(importReport{})},
	"memory add":         {shape(memory.Memory{})},
	"memory diagnose":    {shape(health.Finding{}, "sink", "last_event_at")},
	"memory list":        {shape(memory.Memory{})},
	"memory review":      {shape(memory.Memory{})},
	"memory review edit": {shape(memory.Memory{})},
	"memory stats":       {shape(memoryStats{})},
	"memory view":        {shape(layers{})},
	"memory why":         {shape(memory.Provenance{})},
	"purge":              {shape(erasedRow{})},
	"recall":             {shape(recalled{}, "successor_id")},
	"replay":             {shape(importer.ReplayCounts{})},
	"restore":            {shape(keptRow{})},
	"search":             {shape(hitRow{}, "matches[].start", "matches[].end")},
	"sessions":           {shape(sessions.Session{})},
	"show":               {shape(sessionLine{}), shape(turnLine{}), shape(stepLine{}), shape(fileLine{})},
	"skills":             {shape(skills.Skill{})},
	"skills list":        {shape(skills.Skill{})},
	"stats":              {shape(sessions.Stat{}, "agent")},
	"sync":               {shape(forwardedRow{}), shape(outgoingRow{}, "event.purged", "event.outline")},
	"token create":       {shape(newTokenRow{}, "revoked_at")},
	"token list":         {shape(gateway.Token{})},
	"verify":             {shape(health.Finding{}, "sink", "last_event_at")},
	"version":            {shape(versionRow{})},
	"veto audit":         {shape(auditRow{})},
	"veto check":         {shape(verdictRow{})},
	"veto sets":          {shape(ruleSetRow{})},
	"veto rules":         {shape(ruleRow{})},
}

// shape returns the types of a row's JSON fields, but for those that the command never fills.
func shape(row any, neverFilled ...string) map[string]string {
	fields := testenv.Fields(row, "json")
	for _, path := range neverFilled {
		delete(fields, path)
	}
	return fields
}
