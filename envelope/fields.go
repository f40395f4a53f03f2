package envelope

// Each struct lists its fields once, here. Encoding, decoding and Rewrite all
// follow that list, which spares the hook the cost of reflection. A "word" is an
// id or comes from a fixed set, and is never rewritten; "text" may hold anything.

type object interface {
	fields(*codec)
}

func (e *HookEventEnvelope) fields(c *codec) {
	c.number("schema_version", &e.SchemaVersion)
	c.word("id", &e.ID)
	c.word("idempotency_key", &e.IdempotencyKey)
	c.number("revision", &e.Revision)
	c.flag("partial", &e.Partial)
	c.flag("purged", &e.Purged)
	c.word("outline", &e.Outline)
	c.word("origin", &e.Origin)
	c.number("seq", &e.Seq)
	c.word("kind", (*string)(&e.Kind))
	c.word("agent", &e.Agent)
	c.text("native_event", &e.NativeEvent)
	c.word("via", &e.Via)
	c.word("session_id", &e.SessionID)
	c.word("turn_id", &e.TurnID)
	c.word("subagent_id", &e.SubagentID)
	c.word("parent_session_id", &e.ParentSessionID)
	c.time("occurred_at", &e.OccurredAt)
	c.time("captured_at", &e.CapturedAt)
	c.text("user", &e.User)
	c.text("machine", &e.Machine)
	c.text("project", &e.Project)
	c.text("cwd", &e.Cwd)
	c.object("git", &e.Git)
	c.object("routing", &e.Routing)
	c.object("trace", &e.Trace)
	c.object("gateway", &e.Gateway)
	c.object("data", &e.Data)
	c.object("blob", &e.Blob)
	c.document("raw", &e.Raw)
	c.rest(&e.unknown)
}

func (g *Git) fields(c *codec) {
	c.text("branch", &g.Branch)
	c.text("worktree", &g.Worktree)
	c.rest(&g.unknown)
}

func (r *Routing) fields(c *codec) {
	c.text("platform", &r.Platform)
	c.text("source", &r.Source)
	c.text("model", &r.Model)
	c.text("profile", &r.Profile)
	c.text("sender", &r.Sender)
	c.flag("owner", &r.Owner)
	c.flag("headless", &r.Headless)
	c.rest(&r.unknown)
}

func (t *Trace) fields(c *codec) {
	c.word("trace_id", &t.TraceID)
	c.word("span_id", &t.SpanID)
	c.word("parent_span_id", &t.ParentSpanID)
	c.word("link", &t.Link)
	c.rest(&t.unknown)
}

func (s *Stamp) fields(c *codec) {
	c.word("user", &s.User)
	c.word("token_id", &s.TokenID)
	c.word("origin", &s.Origin)
	c.rest(&s.unknown)
}

func (b *Blob) fields(c *codec) {
	c.word("sha256", &b.SHA256)
	c.number("bytes", &b.Bytes)
	c.rest(&b.unknown)
}

func (d *Data) fields(c *codec) {
	c.text("prompt", &d.Prompt)
	c.text("typed", &d.Typed)
	c.flag("generated", &d.Generated)
	c.text("response", &d.Response)
	c.word("outcome", (*string)(&d.Outcome))
	c.text("reason", &d.Reason)
	c.text("message", &d.Message)
	c.text("title", &d.Title)
	c.text("forked_from", &d.ForkedFrom)
	c.text("response_id", &d.ResponseID)
	c.text("agent_type", &d.AgentType)
	c.text("transcript", &d.Transcript)
	c.object("tool", &d.Tool)
	c.object("veto", &d.Veto)
	c.object("usage", &d.Usage)
	c.object("error", &d.Error)
	c.object("memory", &d.Memory)
	c.object("skill", &d.Skill)
	c.object("move", &d.Move)
	if c.mode != rewriting {
		list(c, "targets", &d.Targets, (*codec).textValue)
	}
	c.rest(&d.unknown)
}

func (t *Tool) fields(c *codec) {
	c.text("name", &t.Name)
	c.word("class", (*string)(&t.Class))
	c.word("call_id", &t.CallID)
	c.text("command", &t.Command)
	c.text("dir", &t.Dir)
	list(c, "paths", &t.Paths, (*codec).textValue)
	list(c, "edits", &t.Edits, func(c *codec, e *Edit) { c.objectValue(e) })
	c.text("patch", &t.Patch)
	c.document("input", &t.Input)
	c.text("output", &t.Output)
	c.word("outcome", (*string)(&t.Outcome))
	c.text("error", &t.Error)
	c.optionalNumber("exit_code", &t.ExitCode)
	c.number("duration_ms", &t.DurationMS)
	c.rest(&t.unknown)
}

func (e *Edit) fields(c *codec) {
	c.text("old", &e.Old)
	c.text("new", &e.New)
	c.rest(&e.unknown)
}

func (v *Veto) fields(c *codec) {
	c.word("rule", &v.Rule)
	c.word("decision", (*string)(&v.Decision))
	c.text("reason", &v.Reason)
	c.rest(&v.unknown)
}

func (u *Usage) fields(c *codec) {
	c.number("input_tokens", &u.InputTokens)
	c.number("output_tokens", &u.OutputTokens)
	c.number("cache_read_tokens", &u.CacheReadTokens)
	c.number("cache_write_tokens", &u.CacheWriteTokens)
	c.number("cache_write_1h_tokens", &u.CacheWrite1hTokens)
	c.flag("summed", &u.Summed)
	c.text("tier", (*string)(&u.Tier))
	c.decimal("cost_usd", &u.CostUSD)
	c.rest(&u.unknown)
}

func (e *Error) fields(c *codec) {
	c.text("type", &e.Type)
	c.text("message", &e.Message)
	c.text("input", &e.Input)
	c.rest(&e.unknown)
}

func (m *Memory) fields(c *codec) {
	c.word("id", &m.ID)
	c.word("other", &m.Other)
	if c.mode != rewriting {
		list(c, "ids", &m.IDs, (*codec).textValue)
	}
	c.word("type", &m.Type)
	c.text("text", &m.Text)
	c.flag("global", &m.Global)
	c.word("by", &m.By)
	c.word("fingerprint", &m.Fingerprint)
	c.flag("exempt", &m.Exempt)
	c.rest(&m.unknown)
}

func (s *Skill) fields(c *codec) {
	c.word("id", &s.ID)
	c.text("text", &s.Text)
	c.word("by", &s.By)
	c.word("fingerprint", &s.Fingerprint)
	c.rest(&s.unknown)
}

func (m *Move) fields(c *codec) {
	c.text("from", &m.From)
	c.text("from_worktree", &m.FromWorktree)
	c.time("since_at", &m.Since)
	c.time("until_at", &m.Until)
	c.flag("shared", &m.Shared)
	c.rest(&m.unknown)
}
