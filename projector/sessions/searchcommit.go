package sessions

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/sessions/edits"
)

// commitBonus puts the turn that made a commit above all that only mention it.
const commitBonus = 2 * phraseBonus

// addCommits appends the turns that made the commits whose hashes, short or whole, are in a query's text.
func (l *hitList) addCommits(ctx context.Context, text string) error {
	const maxHashes = 16
	var hashes []string
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), textx.NotAlphanumeric) {
		if edits.IsHash(word) && len(hashes) < maxHashes {
			hashes = append(hashes, word)
		}
	}
	for _, hash := range hashes {
		if err := l.addCommit(ctx, hash); err != nil {
			return err
		}
	}
	return nil
}

func (l *hitList) addCommit(ctx context.Context, hash string) error {
	commits := map[int]edits.Commit{} // by turn
	where := hasHash(hash)
	err := projector.EachRow(ctx, l.tx, func(rows *sql.Rows) error {
		var turnID int64
		var c edits.Commit
		err := scan(rows, []column{{"", &turnID}, {"", &c.Hash}, {"", &c.Subject}})
		if turn, admitted := l.ranking.find(turnID); admitted {
			commits[turn] = c
		}
		return err
	}, `SELECT t.id, x.hash, x.subject FROM commits x CROSS JOIN turns t ON t.session = x.session AND t.number = x.turn
		WHERE `+where.text, where.args...)
	if err != nil || len(commits) == 0 {
		return err
	}
	first := len(l.hits)
	if err := l.add(ctx, slices.Collect(maps.Keys(commits)), commitBonus, anyTexts); err != nil {
		return err
	}
	for turn, c := range commits {
		if i, isListed := l.listed[turn]; isListed && i >= first {
			hit := &l.hits[i]
			hit.Field = "commit"
			hit.Snippet, hit.Matches = cutSnippet(c.Hash+" "+c.Subject, []textMatch{{Range: Range{0, len(c.Hash)}}})
		}
	}
	return nil
}
