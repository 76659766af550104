package crawl

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/rendex/rendex/loginseq"
	"github.com/rendex/rendex/storage"
)

// saveInterval is the most that a crash can lose of a session's changes.
const saveInterval = time.Second

const signedOutAs = "began signed out, as "

// Jar keeps a session saved in the index while it is in use. It holds the source's lock, since two users of one login
// would rotate each other's cookies away.
type Jar struct {
	// Note says why the session did not begin with what was saved. It is usually empty.
	Note string

	close func() error
}

// OpenJar gives a session that has made no request the source's saved cookies and web storage, and saves its changes
// until Close. It is for using a source outside [Run]. During a run of that source, the error is [ErrBusy].
func OpenJar(ctx context.Context, db *storage.DB, source Source, session *loginseq.Session) (*Jar, error) {
	source, err := source.resolve()
	if err != nil {
		return nil, err
	}
	store, err := db.OpenJar(ctx, source.Name)
	if err != nil {
		return nil, err
	}
	jar, err := keepJar(ctx, db, store, source, session)
	if err != nil {
		return nil, errors.Join(err, store.Close())
	}
	return jar, nil
}

// borrowJar is [OpenJar] for a look at a page, which adds no source and displaces no login. If the source is not in the
// index, is busy or has another user's login, the session is left as it is and nothing is saved.
func borrowJar(ctx context.Context, db *storage.DB, source Source, session *loginseq.Session) (*Jar, error) {
	if names, err := db.Sources(ctx); err != nil || !slices.Contains(names, source.Name) {
		return unsaved(""), err
	}
	saved, err := ReadJar(ctx, db, source.Name)
	switch {
	case err != nil:
		return unsaved(signedOutAs + err.Error()), ctx.Err()
	case saved.Owner != loginseq.Owner{} && saved.Owner != source.owner():
		return unsaved(signedOutAs + "the saved login is for another username or login_url"), nil
	}
	jar, err := openJarToTry(ctx, db, source, session)
	if errors.Is(err, ErrBusy) {
		return unsaved(signedOutAs + "another command is using the saved cookies"), nil
	}
	return jar, err
}

// openJarToTry is [OpenJar] for a resolved source whose pages will not be stored. It leaves the jar alone if a credential
// might earn cookies that a later crawl, being without it, would take for a visitor's: that would make private pages public.
func openJarToTry(ctx context.Context, db *storage.DB, source Source, session *loginseq.Session) (*Jar, error) {
	if source.Login.URL != "" || !source.isKeyed() {
		return OpenJar(ctx, db, source, session) // a login is remembered as one
	}
	reason, err := recordedPrivacy(ctx, db, source.Name)
	if err != nil {
		return nil, err
	}
	private := reason != "" && reason != storage.ReasonUnknown
	if saved, err := ReadJar(ctx, db, source.Name); private || err == nil && saved.Memory.SignedIn {
		return OpenJar(ctx, db, source, session)
	}
	store, err := db.OpenJar(ctx, source.Name) // for its lock
	if err != nil {
		return nil, err
	}
	return &Jar{close: sync.OnceValue(store.Close)}, nil
}

func unsaved(note string) *Jar { return &Jar{Note: note, close: func() error { return nil }} }

func (s Source) owner() loginseq.Owner {
	return loginseq.Owner{Username: s.Fetch.Username, HTTPUsername: s.Fetch.HTTPUsername, LoginURL: s.Login.URL}
}

// Close saves the session a last time, even if the context has ended, and unlocks the source. If nothing could be saved
// for want of a key, the error is [storage.ErrNoKey].
func (j *Jar) Close() error { return j.close() }

// closeAfterLook is Close for a single page, which is worth having even if its cookies cannot be saved.
func (j *Jar) closeAfterLook() error {
	if err := j.Close(); !errors.Is(err, storage.ErrNoKey) {
		return err
	}
	return nil
}

// expectLogin keeps a login that leads only to public pages from replacing those that an earlier one read.
func expectLogin(ctx context.Context, db *storage.DB, source string, session *loginseq.Session) error {
	if reason, err := recordedPrivacy(ctx, db, source); reason != crawledWith+credentialLogin {
		return err
	}
	documents, err := db.CountSearchable(ctx, source)
	if documents > 0 {
		session.ExpectShown()
	}
	return err
}

// keepJar restores the session from a store, and saves it there until the Jar is closed.
func keepJar(ctx context.Context, db *storage.DB, store *storage.Jar, source Source, session *loginseq.Session) (*Jar, error) {
	saved, note, err := loadSaved(ctx, store)
	if err != nil {
		return nil, err
	}
	if note == "" && !saved.Memory.SignedIn && !source.isKeyed() {
		// Nothing shows what earned such cookies, and this run may make the source public.
		switch unknown, err := isEmptyAndUnclassified(ctx, db, source.Name); {
		case err != nil:
			return nil, err
		case unknown:
			if saved, err = new(loginseq.Saved), store.Clear(ctx); err != nil {
				return nil, err
			}
		}
	}
	saved.Restore(session, source.owner())
	if source.Login.URL != "" {
		if err := expectLogin(ctx, db, source.Name, session); err != nil {
			return nil, err
		}
	}

	// failure is that of the last attempt to save, which is repeated until one succeeds.
	var failure error
	save := func() {
		if saved.Update(session) || failure != nil {
			failure = storeSaved(context.WithoutCancel(ctx), store, saved)
		}
	}
	stop := make(chan struct{})
	var saver sync.WaitGroup
	saver.Go(func() {
		for {
			select {
			case <-time.After(saveInterval):
				save()
			case <-stop:
				save()
				return
			}
		}
	})
	return &Jar{Note: note, close: sync.OnceValue(func() error {
		close(stop)
		saver.Wait()
		return errors.Join(failure, store.Close())
	})}, nil
}

// loadSaved takes a jar that cannot be read for an empty one, and says so in the note.
func loadSaved(ctx context.Context, store *storage.Jar) (saved *loginseq.Saved, note string, err error) {
	content, err := store.Load(ctx)
	if err != nil && !errors.Is(err, storage.ErrWrongKey) {
		return nil, "", err
	}
	if err == nil {
		saved, err = decodeSaved(content)
	}
	if err != nil {
		return &loginseq.Saved{}, signedOutAs + err.Error(), nil
	}
	return saved, "", nil
}

func decodeSaved(content []byte) (*loginseq.Saved, error) {
	if content == nil {
		return &loginseq.Saved{}, nil
	}
	return loginseq.DecodeSaved(content)
}

func storeSaved(ctx context.Context, store *storage.Jar, saved *loginseq.Saved) error {
	content, err := saved.Encode()
	if err != nil {
		return err
	}
	return store.Save(ctx, content)
}

// ReadJar returns what is saved for the named source, also while that is being crawled.
func ReadJar(ctx context.Context, db *storage.DB, source string) (*loginseq.Saved, error) {
	content, err := db.ReadJar(ctx, source)
	if err != nil {
		return nil, err
	}
	return decodeSaved(content)
}

// EditJar changes what is saved for the named source. What cannot be decrypted is replaced. During a run of that source,
// the error is [ErrBusy].
func EditJar(ctx context.Context, db *storage.DB, source string, edit func(*loginseq.Saved)) error {
	store, err := db.OpenJar(ctx, source)
	if err != nil {
		return err
	}
	saved, _, err := loadSaved(ctx, store)
	if err == nil {
		edit(saved)
		err = storeSaved(ctx, store, saved)
	}
	return errors.Join(err, store.Close())
}
