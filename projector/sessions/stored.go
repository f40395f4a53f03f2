package sessions

import (
	"encoding/binary"
	"time"
)

// A coder writes values or, if it is reading, fills them in. So each stored type
// lists its fields once, in its code method.
type coder struct {
	reading bool
	decoder
	out []byte
}

type coded interface{ code(*coder) }

func encode(b []byte, v coded) []byte {
	c := coder{out: b}
	v.code(&c)
	return c.out
}

// decode fills v with strings that share data.
func decode(data string, v coded) error {
	c := coder{reading: true, decoder: decoder{data: data}}
	v.code(&c)
	return c.err()
}

// A summary decodes a column as it is scanned.
type summary struct{ into coded }

func (s summary) Scan(value any) error {
	data, _ := value.([]byte) // anything else is cut off
	return decode(string(data), s.into)
}

func codeNumbers[T ~int | ~int64 | ~uint64](c *coder, numbers ...*T) {
	for _, n := range numbers {
		if c.reading {
			*n = T(c.number())
		} else {
			c.out = binary.AppendVarint(c.out, int64(*n))
		}
	}
}

func (c *coder) texts(texts ...*string) {
	for _, s := range texts {
		if c.reading {
			*s = c.text()
		} else {
			c.out = appendText(c.out, *s)
		}
	}
}

func (c *coder) flags(flags ...*bool) {
	var mask int
	for i, set := range flags {
		if *set {
			mask |= 1 << i
		}
	}
	codeNumbers(c, &mask)
	for i, set := range flags {
		*set = mask>>i&1 != 0
	}
}

func (c *coder) times(times ...*time.Time) {
	for _, at := range times {
		ms := at.UnixMilli()
		codeNumbers(c, &ms)
		if c.reading {
			*at = fromMillis(ms)
		}
	}
}

func codeList[T any](c *coder, list *[]T, code func(*T, *coder)) {
	n := len(*list)
	codeNumbers(c, &n)
	if c.reading {
		c.bad = c.bad || n < 0 || n > len(c.data)
		if n > 0 && !c.bad {
			*list = make([]T, n)
		}
	}
	for i := range *list {
		code(&(*list)[i], c)
	}
}

func codeText(s *string, c *coder) { c.texts(s) }

func codePointer[T any, P interface {
	*T
	coded
}](p *P, c *coder) {
	if c.reading {
		*p = new(T)
	}
	(*p).code(c)
}

func (n *Counts) code(c *coder) {
	numbers := n.numbers()
	codeNumbers(c, numbers[:]...)
}

func (s *Session) code(c *coder) {
	c.texts(&s.ID, &s.Agent, &s.Parent, &s.Title, &s.Project, &s.Cwd, &s.Branch, &s.User, &s.Machine,
		&s.Platform, &s.Source, &s.Profile, &s.Sender, &s.Model, &s.Transcript)
	codeList(c, &s.Models, codeText)
	c.times(&s.StartedAt, &s.ActiveAt, &s.EndedAt)
	codeNumbers(c, &s.Resumes, &s.Events, &s.Steps, &s.Turns, &s.Subagents)
	s.Counts.code(c)
	codeNumbers(c, &s.SubagentDeniedCalls)
}

func (t *Turn) code(c *coder) {
	codeNumbers(c, &t.Number, &t.Step, &t.LastStep)
	c.times(&t.StartedAt, &t.ActiveAt, &t.EndedAt)
	c.texts(&t.ID, (*string)(&t.Outcome), &t.Model, &t.Prompt, &t.Response)
	t.Counts.code(c)
}

func (t *turn) code(c *coder) {
	t.Turn.code(c)
	c.texts(&t.HostID, &t.Project, &t.Stream.Via, &t.Stream.Origin)
	c.flags(&t.Prompted, &t.Whole)
	for _, l := range [...]*textList{&t.Messages, &t.Commands, &t.Errors, &t.Files} {
		codeList(c, &l.Texts, codeText)
		codeNumbers(c, &l.Bytes)
	}
}

func (k *call) code(c *coder) {
	codeNumbers(c, &k.Step, &k.Turn, &k.Wave)
	codeNumbers(c, &k.Arguments, &k.Time, &k.Duration)
	c.texts(&k.Stream.Via, &k.Stream.Origin, &k.ID, &k.Subagent, &k.Tool, &k.Model, (*string)(&k.Outcome), &k.Subject, &k.Rule, &k.Reason)
	c.flags(&k.Answered, &k.Vetoed, &k.Writes, &k.Presumed, &k.Counted)
	codeList(c, &k.Files, func(f *fileKey, c *coder) { c.texts(&f.Path, &f.InProject) })
}

func (s *state) code(c *coder) {
	codeList(c, (*[]place)(&s.Places), func(p *place, c *coder) {
		c.texts(&p.Stream.Via, &p.Stream.Origin)
		codeNumbers(c, &p.Seq, &p.At)
	})
	s.Session.code(c)
	c.flags(&s.Announced, &s.Worked)
	codeList(c, &s.Turns, codePointer)
	codeList(c, &s.Early, func(e *earlyUsage, c *coder) {
		c.texts(&e.TurnID)
		e.Spent.code(c)
	})
	codeList(c, &s.Calls, codePointer)
	codeNumbers(c, &s.Wave)
	c.texts((*string)(&s.Kind))
}
