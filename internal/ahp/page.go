package ahp

import (
	"math"
	"slices"
	"strconv"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/textx"
)

// A pageSize bounds a page of turns. An active turn counts only towards its bytes.
type pageSize struct{ turns, bytes int }

// wholeChat is for a client that names no number of turns, to which the protocol promises them all.
var wholeChat = pageSize{math.MaxInt, maxPageBytes}

// minTurnBytes is what one turn may take, however small the share of its page.
const minTurnBytes = 1 << 20

// leftOut stands for the output of a call in a turn that is larger than a page.
const leftOut = "[Left out of this long turn. hookledger export has it.]"

// A turnPage is a run of whole turns, of which only the chat's last can be active.
type turnPage struct {
	first   int // the number of the oldest
	turns   []protocol.Turn
	digests []turnDigest
}

// next returns the number of the turn after the page.
func (p *turnPage) next() int { return p.first + len(p.turns) }

// page returns the turns before the one with a number: the latest, and as many more as fit.
func (r *recording) page(before int, size pageSize) (turnPage, error) {
	page := turnPage{first: min(before, r.lastTurn()+1), turns: []protocol.Turn{}}
	turnBytes := max(size.bytes, minTurnBytes)
	for plan, err := range r.backward(page.first - 1) {
		if err != nil {
			return page, err
		}
		turn, bytes, err := r.build(plan, turnBytes)
		if err != nil {
			return page, err
		}
		size.bytes -= bytes
		if size.bytes < 0 && len(page.turns) > 0 {
			break
		}
		page.first = plan.number
		page.turns = append(page.turns, *turn)
		page.digests = append(page.digests, plan.digest)
		if turn.State != "" {
			size.turns--
		}
		if size.turns <= 0 {
			break
		}
	}
	slices.Reverse(page.turns)
	slices.Reverse(page.digests)
	return page, nil
}

// build returns a turn, and about its size. To keep that within a limit, the oldest calls lose their text.
func (r *recording) build(plan *turnPlan, limit int) (turn *protocol.Turn, bytes int, err error) {
	turn = protocol.NewTurn(&plan.start)
	turn.ID = plan.id
	emptied := 0
	err = r.play(plan, &turnDigest{}, func(action protocol.Action) {
		turn.Apply(&action)
		bytes += actionBytes(&action)
		for ; bytes > limit && emptied < len(turn.Parts)-1; emptied++ {
			bytes -= emptyCall(turn.Parts[emptied].ToolCall)
		}
	})
	return turn, bytes, err
}

// actionBytes is about what an action adds to a turn as JSON.
func actionBytes(a *protocol.Action) int {
	const overhead = 120 // of names and metadata
	n := overhead + len(a.ToolInput) + len(a.ReasonMessage.String())
	switch {
	case a.Message != nil:
		n += len(a.Message.Text)
	case a.Content != nil:
		n += len(a.Content.Text)
	case a.Part != nil:
		n += len(a.Part.Content.String())
	case a.Result != nil:
		n += resultBytes(a.Result)
	}
	return n
}

func resultBytes(r *protocol.ToolResult) (n int) {
	for _, block := range r.Content {
		n += len(*block.Text)
	}
	if r.Error != nil {
		n += len(r.Error.Message)
	}
	return n
}

// emptyCall drops the arguments and output of a call, which may be nil, and returns the bytes saved.
func emptyCall(call *protocol.ToolCall) (saved int) {
	if call == nil {
		return 0
	}
	before := len(call.ToolInput) + resultBytes(&call.ToolResult)
	call.ToolInput = ""
	if call.Status == protocol.CallCompleted {
		call.Content = protocol.TextBlocks(leftOut)
	}
	if call.Error != nil {
		call.Error.Message = textx.OneLine(call.Error.Message, 200)
	}
	return before - resultBytes(&call.ToolResult)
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
