package ahp

import (
	"slices"
	"strconv"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
)

// A pageSize bounds a page of turns. A page ends with the turn that reaches its bytes.
type pageSize struct{ turns, bytes int }

// A turnPage is a run of whole turns, of which only the chat's last can be active.
type turnPage struct {
	first   int // the number of the oldest
	turns   []protocol.Turn
	digests []turnDigest
}

// page returns the turns before the one with a number. An active turn does not count towards the size.
func (r *recording) page(before int, size pageSize) (turnPage, error) {
	before = min(before, r.lastTurn()+1)
	page := turnPage{first: before, turns: []protocol.Turn{}}
	rows, err := r.turns(max(before-size.turns-1, 1), before-1)
	if err != nil {
		return page, err
	}
	for _, row := range slices.Backward(rows) {
		plan, err := r.plan(&row, usedIDs{})
		if err != nil {
			return page, err
		}
		hasEnded := len(plan.end) > 0
		if hasEnded && (size.turns <= 0 || size.bytes <= 0) {
			break
		}
		turn := protocol.NewTurn(&plan.start)
		turn.ID = plan.id
		err = r.play(plan, &turnDigest{}, func(action protocol.Action) { turn.Apply(&action) })
		if err != nil {
			return page, err
		}
		if hasEnded {
			size.turns--
			size.bytes -= textBytes(turn)
		}
		page.first = row.Number
		page.turns = append(page.turns, *turn)
		page.digests = append(page.digests, plan.digest)
	}
	slices.Reverse(page.turns)
	slices.Reverse(page.digests)
	return page, nil
}

// textBytes is about the size of a turn as JSON.
func textBytes(turn *protocol.Turn) int {
	const perPart = 300 // of names and metadata
	n := len(turn.Message.Text)
	for _, part := range turn.Parts {
		n += perPart + len(part.Content.String())
		if part.ToolCall == nil {
			continue
		}
		n += len(part.ToolCall.ToolInput)
		for _, block := range part.ToolCall.Content {
			n += len(*block.Text)
		}
	}
	return n
}

// turnCursor returns the cursor for the turns before the one with a number.
func turnCursor(before int) string {
	if before <= 1 {
		return ""
	}
	return "before-" + strconv.Itoa(before)
}

func (p *turnPage) chatState(summary protocol.ChatSummary) protocol.ChatState {
	state := protocol.ChatState{ChatSummary: summary, Turns: p.turns, TurnsNextCursor: turnCursor(p.first)}
	last := len(p.turns) - 1
	if last >= 0 && p.turns[last].State == "" {
		state.Turns, state.ActiveTurn = p.turns[:last:last], &p.turns[last]
	}
	return state
}

func (p *turnPage) loadedAction() protocol.Action {
	return protocol.Action{Type: protocol.ChatTurnsLoaded, Turns: p.turns, TurnsNextCursor: turnCursor(p.first)}
}
