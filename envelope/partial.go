package envelope

// MetadataOnly returns a partial copy of e: what happened, when, where and with
// what outcome, without any prompt, reply, command, output or payload. Unknown
// fields go too, since they may hold content.
func (e *HookEventEnvelope) MetadataOnly() HookEventEnvelope {
	m := *e
	m.Rewrite(func(s string) string { return s }, func(string) string { return "" })
	d, t := m.Data, m.Data.Tool
	m.Partial, m.Blob, m.Raw = true, Blob{}, nil
	m.Data = Data{
		Outcome:    d.Outcome,
		Reason:     d.Reason,
		AgentType:  d.AgentType,
		ForkedFrom: d.ForkedFrom,
		ResponseID: d.ResponseID,
		Tool: Tool{
			Name: t.Name, Class: t.Class, CallID: t.CallID,
			Outcome: t.Outcome, ExitCode: t.ExitCode, DurationMS: t.DurationMS,
		},
		Veto:    Veto{Rule: d.Veto.Rule, Decision: d.Veto.Decision},
		Usage:   d.Usage,
		Targets: d.Targets,
		Move:    d.Move,
		Error:   Error{Type: d.Error.Type},
	}
	m.Data.Memory = d.Memory
	m.Data.Memory.Text, m.Data.Memory.Fingerprint = "", ""
	m.Data.Skill = Skill{ID: d.Skill.ID, By: d.Skill.By}
	if t.Error != "" {
		m.Data.Tool.Error = string(t.Outcome)
	}
	return m
}
