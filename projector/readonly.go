package projector

import (
	"context"
	"database/sql"
	"net/url"
	"path/filepath"

	"github.com/ncruces/go-sqlite3"
)

// OpenReadOnly opens a further connection to the database of a transaction that
// [Runner.View] gave. It cannot write the file, but can have temporary views.
func OpenReadOnly(ctx context.Context, tx *sql.Tx) (*sqlite3.Conn, error) {
	file, err := GenerationOf(ctx, tx)
	if err != nil {
		return nil, err
	}
	name := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(string(file)), RawQuery: "mode=ro&vfs=" + unmappedVFS()}
	conn, err := sqlite3.OpenContext(ctx, name.String())
	if err != nil {
		return nil, err
	}
	if err := conn.Exec(pragmas[sharedMode]); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}
