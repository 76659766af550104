package storage

import (
	"context"
	"fmt"
	"os"
	"time"
)

const (
	// maxWALBytes is the size past which the write-ahead log is emptied.
	maxWALBytes = 16 << 20
	// readerPatience is how long emptying it waits for the readers that still need it. No search takes as long.
	readerPatience = time.Second
	// maxShrunkBytes bounds what shrink copies, since other writers wait for it.
	maxShrunkBytes = 512 << 20
)

// boundWAL empties the write-ahead log if it is large. SQLite alone never makes that file smaller while any process has
// the index open, and lets it grow without end while searches overlap.
func (db *DB) boundWAL(ctx context.Context) {
	size := db.walBytes()
	if size <= maxWALBytes {
		db.stuckWAL.Store(0)
		return
	}
	// A reader such as an export may outlast any wait. So as not to hold up every write, it is waited for again only
	// when the log has doubled.
	if size < 2*db.stuckWAL.Load() {
		db.emptyWAL(ctx, 0)
		return
	}
	db.emptyWAL(ctx, readerPatience)
	db.stuckWAL.Store(db.walBytes())
}

func (db *DB) walBytes() int64 {
	info, err := os.Stat(db.path + "-wal")
	if err != nil {
		return 0
	}
	return info.Size()
}

// emptyWAL copies the write-ahead log into the file and truncates it, unless others use it for longer than patience.
// A failure loses nothing, as what was committed stays in the log, so none is reported.
func (db *DB) emptyWAL(ctx context.Context, patience time.Duration) {
	conn, err := db.writer.Conn(ctx)
	if err != nil {
		return
	}
	defer conn.Close()
	ctx = context.WithoutCancel(ctx) // the usual timeout must be put back
	const setTimeout = `PRAGMA busy_timeout = %d`
	_, _ = conn.ExecContext(ctx, fmt.Sprintf(setTimeout+`; PRAGMA wal_checkpoint(TRUNCATE)`, patience.Milliseconds()))
	_, _ = conn.ExecContext(ctx, fmt.Sprintf(setTimeout, writerPatience.Milliseconds()))
}

// shrink gives the file's free pages back to the file system, if they are over a quarter of it. Otherwise they stay, to
// be used again. An incremental vacuum would need no bound, but its time grows with the square of the free pages.
func (db *DB) shrink(ctx context.Context) error {
	var worthwhile bool
	err := db.writer.QueryRowContext(ctx, `
		SELECT 4 * freelist_count > page_count AND (page_count - freelist_count) * page_size <= ?
		FROM pragma_freelist_count, pragma_page_count, pragma_page_size`, maxShrunkBytes).Scan(&worthwhile)
	if err == nil && worthwhile {
		_, err = db.writer.ExecContext(ctx, `VACUUM`)
	}
	if err != nil {
		return db.explain(fmt.Errorf("the documents are gone, but the file could not be made smaller: %w", err))
	}
	db.emptyWAL(ctx, readerPatience)
	return nil
}
