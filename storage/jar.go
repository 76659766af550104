package storage

import (
	"context"
	"crypto/cipher"
	"database/sql"
	"errors"
	"fmt"

	"github.com/gofrs/flock"
)

// Jar is the right to replace a source's saved cookies and web storage, which storage takes as bytes. They are
// encrypted with the key in RENDEX_KEY, or else with one that is made in the user's configuration folder on first need.
// A Jar is not safe for concurrent use.
type Jar struct {
	db       *DB
	source   string
	sourceID int64
	// lock is nil if a Run holds it.
	lock *flock.Flock
	// cipher is nil until it is needed.
	cipher cipher.AEAD
}

// Jar returns the jar of the run's source, which may be used beside the run until that is closed.
func (r *Run) Jar() *Jar {
	return &Jar{db: r.db, source: r.source, sourceID: r.sourceID}
}

// OpenJar locks the source as [DB.BeginRun] does, and returns its jar. The caller must Close it.
func (db *DB) OpenJar(ctx context.Context, source string) (*Jar, error) {
	id, lock, err := db.claimSource(ctx, source)
	if err != nil {
		return nil, err
	}
	return &Jar{db: db, source: source, sourceID: id, lock: lock}, nil
}

// ReadJar is [Jar.Load] without the lock.
func (db *DB) ReadJar(ctx context.Context, source string) ([]byte, error) {
	return (&Jar{db: db, source: source}).Load(ctx)
}

// Load returns what was last saved, or nil. If the key has been lost or changed, the error is [ErrWrongKey].
func (j *Jar) Load(ctx context.Context) ([]byte, error) {
	var sealed []byte
	err := j.db.readers.QueryRowContext(ctx, `
		SELECT sealed FROM jars JOIN sources ON id = source_id WHERE name = ?`, j.source).Scan(&sealed)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, j.db.explain(err)
	}
	if err := j.needCipher(false); err == nil {
		if content, err := j.cipher.Open(nil, nil, sealed, []byte(j.source)); err == nil {
			return content, nil
		}
	}
	return nil, fmt.Errorf("%w than the one in %s or the key file", ErrWrongKey, keyVariable)
}

// Save replaces the jar's content. If there is no key and none can be made, the error is [ErrNoKey].
func (j *Jar) Save(ctx context.Context, content []byte) error {
	if err := j.needCipher(true); err != nil {
		return err
	}
	_, err := j.db.writer.ExecContext(ctx, `REPLACE INTO jars (source_id, sealed) VALUES (?, ?)`,
		j.sourceID, j.cipher.Seal(nil, nil, content, []byte(j.source)))
	return j.db.explain(err)
}

func (j *Jar) needCipher(create bool) (err error) {
	if j.cipher == nil {
		j.cipher, err = newCipher(j.source, create)
	}
	return err
}

// Clear empties the jar, which needs no key. Its content is overwritten in the file too.
func (j *Jar) Clear(ctx context.Context) error {
	_, err := j.db.writer.ExecContext(ctx, `DELETE FROM jars WHERE source_id = ?`, j.sourceID)
	j.db.emptyWAL(ctx, readerPatience)
	return j.db.explain(err)
}

// Close unlocks the source, unless the jar is a Run's.
func (j *Jar) Close() error {
	if j.lock == nil {
		return nil
	}
	return unlockSource(j.lock)
}
