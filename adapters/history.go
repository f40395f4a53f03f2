package adapters

import (
	"context"
	"iter"

	"github.com/hookledger/hookledger/normalize"
)

// A History says where a host keeps its own record of its sessions, and how that
// is read. Package history does the rest, and package transcript helps to write
// the readers. Every field is optional.
type History struct {
	// Files lists the files of JSON records that may hold the host's history.
	Files func(Site) []string
	// SessionFiles returns where a session's transcript is, if its id alone tells.
	SessionFiles func(site Site, id string) []string
	// SubagentFiles lists the transcripts of a session's subagents, given the session's own.
	SubagentFiles func(path, id string) []string
	// Companions lists the other files that a transcript's parser reads, so that a
	// change to one of them counts as a change to the transcript.
	Companions func(path string) []string
	// SharedFiles says that a file may hold other sessions than the one that it starts with.
	SharedFiles bool

	// ForksKeepIDs says that a fork may copy its parent's records with nothing to mark
	// them but their ids and times, and that the EventID of a turn.usage names one
	// response of the model in any session. It then becomes the event's
	// Data.ResponseID, by which the importer finds the copies.
	ForksKeepIDs bool
	// CountsAtTurnEnd says that token counts are in no transcript, but in the payload
	// of the hook that ends a turn. An import reads them from recorded ones that lack them.
	CountsAtTurnEnd bool
	// ScriptTool names the tool that runs a script of further calls, if a transcript
	// may have only the script where the hooks have each of its calls.
	ScriptTool string

	// Recognize reports whether a record can only be in this host's format.
	Recognize func(record normalize.Value) bool
	// Claims is for a host that writes the format of another.
	// It is shown the input's name and each record, until it is sure whose they are.
	Claims func(name string, record normalize.Value) (mine, sure bool)
	// NewParser returns the parser for one pass over a file or stream. Recognize needs it.
	NewParser func(*Reading) Parser

	// Text is for a host that has also written its transcripts as plain text.
	Text *TextFormat

	// Databases lists the host's SQLite files, and Database says how one is read.
	Databases func(Site) []string
	Database  *Database

	// Unsupported lists the files that hold sessions in a format that has no reader.
	// They are named to the user, and never opened.
	Unsupported func(Site) []string
}

// A Site is where a host's history is looked for.
type Site struct {
	User
	// Dir is the host's folder, as its Wiring has it, or "" if there is no telling.
	Dir string
}

// A Parser turns the records of one format into events.
type Parser interface {
	Record(v normalize.Value)
	// Finish gives what the parser was holding back for the next record.
	Finish()
}

// A TextFormat describes a transcript that is not JSON.
type TextFormat struct {
	// Recognize reports whether a file that starts with head is in this format.
	Recognize func(head string) bool
	// Records returns the text as JSON Lines for the host's Parser.
	Records func(text string) []byte
}

// A Database describes a host's SQLite database.
type Database struct {
	// Tables tell it from others. Only they and the OptionalTables, which some
	// versions lack, can be read.
	Tables, OptionalTables []string
	// List selects each session's id, as IDColumn, and then columns that change when the session does.
	List, IDColumn string
	// Read gives the events of one session.
	Read func(ctx context.Context, db DB, session string, from Position, r *Reading) error
}

// A DB is a read-only view of one state of a database. A row is an object, so
// that it is read like an export and a missing column is no error. A blob is in
// hex. Arguments are of type string or int64.
type DB interface {
	Rows(query string, arguments ...any) iter.Seq2[normalize.Value, error]
	// One returns the first row, and fails if there is none.
	One(query string, arguments ...any) (normalize.Value, error)
	// Unzstd returns the content of a blob that is compressed with zstd.
	Unzstd(blob normalize.Value) ([]byte, error)
}

// A HistoryEvent is an occurrence in a transcript.
//
// Its kind, turn, subagent, call and EventID name it, whatever its content. It
// may therefore come again, saying more: a reply or a token count that has grown
// since. With no EventID, only its content and time tell it from others.
//
// Time is zero where the format has none. Unique says that the hooks give the
// same id, for a tool event to the call and for any other to the turn, and that
// it names only one in the session.
type HistoryEvent struct {
	Occurrence
	// Branch is the git branch at the time, if the host noted it.
	Branch string
	// Repository is the repository's remote, or the path of its main checkout, if the
	// host noted it. It names the project once Cwd is gone.
	Repository string
	// ForkedFrom is the session that this one began as a copy of. It counts on session.start.
	ForkedFrom string
	// Replayed marks an event that only repeats what is counted elsewhere, such as a
	// fork's copy of its parent. It is not stored, and one that was is taken out.
	Replayed bool
	// KeyTurnID, if set, stands for TurnID in the event's key; see Thread.BeginKeepingKeys.
	KeyTurnID *string
	// Line is the line that gave the event, from 1, or 0 in a database.
	Line int64
	// Resume is a place from which reading gives this event and all later ones.
	Resume Position
}

// A Position is a place in a transcript. It holds no content, and may be stored
// as JSON. The zero Position is the start.
type Position struct {
	// Offset grows as reading goes on. The other fields are only to be given back.
	Offset int64 `json:"offset,omitempty"`
	Line   int64 `json:"line,omitempty"`
	// Anchor is a hash of the record at Offset. If that has changed, reading
	// starts again.
	Anchor uint64 `json:"anchor,omitempty"`
	// Context holds the offsets of the earlier records on which later ones depend.
	Context []int64 `json:"context,omitempty"`
}

// A HistorySource gives a host's History. A *History is its own source. The built-in
// hosts use a type with this method, so that the linker leaves their readers out of
// the slim hook, which never calls it and starts sooner for that.
type HistorySource interface {
	Format() *History
}

// Format implements HistorySource.
func (h *History) Format() *History { return h }
