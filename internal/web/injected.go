package web

import (
	"database/sql"
	"sync"

	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/projector/skills"
	"github.com/hookledger/hookledger/taxonomy"
)

const shownInjected = 200 // at one step

// An injectedMemory is a memory or skill that was injected. It has no URL if it is gone.
type injectedMemory struct{ Type, Text, URL string }

// injected returns what was injected at some steps, by their keys.
func (r *request) injected(steps []sessions.Step) (map[string][]injectedMemory, error) {
	var keys []string
	for i := range steps {
		if steps[i].Kind == taxonomy.PromptSubmit || steps[i].Kind == taxonomy.SessionStart {
			keys = append(keys, steps[i].Key)
		}
	}
	var (
		ids map[string][]string
		m   *memories
	)
	err := r.Syncer.Read(r.Context(), memory.Name, func(tx *sql.Tx) (err error) {
		ids, err = memory.Injected(r.Context(), tx, keys...)
		if len(ids) > 0 && err == nil {
			m, err = r.site.memoryCache.get(r, tx)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	injected := map[string][]injectedMemory{}
	learned := sync.OnceValues(func() ([]skills.Skill, error) { return r.Syncer.Skills(r.Context()) })
	for key, list := range ids {
		for _, id := range first(list, r.room(shownInjected)) {
			t := injectedMemory{Type: "gone", Text: "A memory that has since been forgotten"}
			if one := m.Get(id); one != nil {
				t = injectedMemory{string(one.Type), one.Text, "/memory/" + one.ID}
			} else if all, err := learned(); err != nil {
				return nil, err
			} else if s := skillWithID(all, id); s != nil {
				t = injectedMemory{"skill", s.Name, skillURL(s)}
			}
			injected[key] = append(injected[key], t)
		}
	}
	return injected, nil
}
