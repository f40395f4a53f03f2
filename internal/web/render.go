package web

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/internal/textx"
)

//go:embed templates static
var files embed.FS

// A page is what a view has found, or else a way to send something else.
type page struct {
	template string
	// part asks for the template alone, for a script to put into another page.
	part bool
	send func(http.ResponseWriter)
	// status is 0 for 200.
	status int

	Title   string
	Section string // of the navigation; empty before the reader is admitted
	// OwnSearch says that the view has a search box, so the frame needs none.
	OwnSearch bool
	// User is the member that the view is filtered by, whom the frame's search keeps.
	User   string
	Notice string
	Team   bool
	Body   any
}

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(functions()).ParseFS(files, "templates/*.html"))
})

func (p *page) render() ([]byte, error) {
	names := []string{"top", p.template, "bottom"}
	if p.part {
		names = names[1:2]
	}
	var b strings.Builder
	for _, name := range names {
		data := p.Body
		if name != p.template {
			data = p
		}
		if err := templates().ExecuteTemplate(&b, name, data); err != nil {
			return nil, err
		}
	}
	// It is done last, since Markdown can spell a control character as an entity.
	return []byte(textx.Printable(b.String())), nil
}

// answer sends a page that is small by nature.
func (p *page) answer(w http.ResponseWriter, r *http.Request, status int) {
	body, err := p.render()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	write(w, r, status, body)
}

// write sends HTML. Its tag lets a live page ask whether anything has changed.
func write(w http.ResponseWriter, r *http.Request, status int, body []byte) {
	tag := `"` + digest(body) + `"`
	w.Header().Set("ETag", tag)
	if status == http.StatusOK && r.Header.Get("If-None-Match") == tag {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // the reader has gone
}

func digest(content []byte) string { return fmt.Sprintf("%016x", xxhash.Sum64(content)) }

// assetVersion goes into the assets' URLs, so that a browser may keep them for good.
var assetVersion = sync.OnceValue(func() string {
	var all bytes.Buffer
	names, _ := fs.Glob(files, "static/*") // they are embedded
	for _, name := range names {
		content, _ := files.ReadFile(name)
		all.Write(content)
	}
	return digest(all.Bytes())
})

// serveAsset reports whether the request was for one. They hold nothing recorded.
func serveAsset(w http.ResponseWriter, r *http.Request) bool {
	name, ok := strings.CutPrefix(r.URL.Path, "/static/")
	content, err := files.ReadFile("static/" + name)
	if !ok || err != nil {
		return false
	}
	// The system's own table of types can be wrong, and nosniff would then stop the script.
	types := map[string]string{"css": "text/css; charset=utf-8", "js": "text/javascript; charset=utf-8", "svg": "image/svg+xml"}
	w.Header().Set("Content-Type", cmp.Or(types[name[strings.LastIndexByte(name, '.')+1:]], "text/plain"))
	w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	_, _ = w.Write(content) // the reader has gone
	return true
}
