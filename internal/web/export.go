package web

import (
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/hookledger/hookledger/internal/ahp"
	"github.com/hookledger/hookledger/internal/export"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions"
)

const markdownType = "text/markdown; charset=utf-8"

// export sends a session as a file, as "hookledger export" writes it.
func (r *request) export() (*page, error) {
	format := r.query.Get("export")
	if format != "markdown" && format != "ahp" {
		return nil, problem{Status: http.StatusBadRequest, Message: "A session is exported as markdown or ahp."}
	}
	return &page{send: func(w http.ResponseWriter) {
		out := &download{to: w}
		err := r.inSession(func(tx *sql.Tx, s *sessions.Session) error {
			if out.begun { // the index was damaged, and this is a second try
				return io.ErrUnexpectedEOF
			}
			src := export.Source{Tx: tx, Ledger: r.Syncer.Ledger, Session: s}
			out.name, out.mediaType = fileName(s)+".jsonl", "application/x-ndjson"
			if format == "ahp" {
				return ahp.Export(r.Context(), out, src)
			}
			out.name, out.mediaType = fileName(s)+".md", markdownType
			options := export.MarkdownOptions{MaxBytes: export.PullRequest, Home: r.Syncer.Home.UserHome()}
			if r.query.Has("whole") {
				out.name, options.MaxBytes = fileName(s)+"-whole.md", 0
			}
			_, err := export.Markdown(r.Context(), out, src, options)
			return err
		})
		if err != nil && out.begun {
			panic(http.ErrAbortHandler) // so that half a file does not pass for a whole one
		} else if err != nil {
			r.site.fail(w, r.Request, err)
		}
	}}, nil
}

// fileName has only characters that every system and header takes.
func fileName(s *sessions.Session) string {
	return strings.Map(func(c rune) rune {
		isLetter := c >= 'a' && c <= 'z'
		isDigit := c >= '0' && c <= '9'
		if isLetter || isDigit {
			return c
		}
		return '-'
	}, strings.ToLower(textx.Head(s.Agent+"-"+s.ID, 60)))
}

// A download names its file with the first byte, so that an earlier error can be a page.
type download struct {
	to              http.ResponseWriter
	name, mediaType string
	begun           bool
}

func (d *download) Write(b []byte) (int, error) {
	if !d.begun {
		d.begun = true
		d.to.Header().Set("Content-Type", d.mediaType)
		d.to.Header().Set("Content-Disposition", fmt.Sprintf("attachment; filename=%q", d.name))
	}
	return d.to.Write(b)
}
