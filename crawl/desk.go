package crawl

import (
	"context"
	"errors"
	"fmt"

	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/storage"
)

// Desk lets a program that keeps running read single pages of one source, whether or not that is being crawled. It
// gives them their turns, and during a run they share its login and its browser. It is safe for concurrent use.
type Desk struct {
	db *storage.DB
	// turn is held for a page, and by a run while it begins and ends.
	turn chan struct{}
	// running is the visitor of the run that is under way, if any. It belongs to whoever has the turn.
	running Visitor
}

// NewDesk returns a Desk for one source in db.
func NewDesk(db *storage.DB) *Desk { return &Desk{db: db, turn: make(chan struct{}, 1)} }

func (d *Desk) take(ctx context.Context) error {
	select {
	case d.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (d *Desk) leave() { <-d.turn }

// RunFunc is [Run], or its like.
type RunFunc func(ctx context.Context, db *storage.DB, source Source, progress func(Progress)) (Summary, error)

// Run calls run once no page is being read. Calls must not overlap.
func (d *Desk) Run(ctx context.Context, run RunFunc, source Source, progress func(Progress)) (Summary, error) {
	if err := d.take(ctx); err != nil {
		return Summary{Source: source.Name}, err
	}
	defer d.leave()
	source.desk = d
	return run(ctx, d.db, source, progress)
}

// lend gives up a run's turn, and lets pages use its visitor until it is taken back. The Desk may be nil.
func (d *Desk) lend(v Visitor) (takeBack func()) {
	if d == nil {
		return func() {}
	}
	d.running = v
	d.leave()
	return func() {
		d.turn <- struct{}{}
		d.running = nil
	}
}

// withVisitor calls use with a visitor of its own, which has the source's saved cookies unless they are in use. The
// caller has the turn, and has resolved the source.
func (d *Desk) withVisitor(ctx context.Context, source Source, use func(*visit.Visitor) error) error {
	v, err := source.NewVisitor()
	if err != nil {
		return err
	}
	defer v.Close()
	jar, err := borrowJar(ctx, d.db, source, v.Session())
	if err != nil {
		return err
	}
	if jar.Note != "" && d.signsIn(ctx, source) {
		// A new login might end the one that another command is using, and what is read without one must replace no page.
		err = fmt.Errorf("%w: the visit would have %s", ErrNoLogin, jar.Note)
	} else {
		err = use(v)
	}
	return errors.Join(err, jar.closeAfterLook(), noteRefusal(ctx, d.db, source.Name, err))
}

// signsIn tells whether the source has a login, or may have.
func (d *Desk) signsIn(ctx context.Context, source Source) bool {
	saved, err := ReadJar(ctx, d.db, source.Name)
	return source.Login.URL != "" || err != nil || saved.Memory.SignedIn
}

// Index reads a page as a rebuild would, and stores or removes it at once. It takes back a removal by the user. It
// returns the entry in the log of the page, or of the one that it redirects to; a page that fails is no error.
func (d *Desk) Index(ctx context.Context, source Source, typed string) (entry storage.LogEntry, err error) {
	if source, err = source.resolve(); err != nil {
		return entry, err
	}
	if err := d.take(ctx); err != nil {
		return entry, err
	}
	defer d.leave()
	if d.running != nil {
		return indexPage(ctx, d.db, source, d.running, typed)
	}
	err = d.withVisitor(ctx, source, func(v *visit.Visitor) (err error) {
		entry, err = indexPage(ctx, d.db, source, v, typed)
		return err
	})
	return entry, err
}

// ErrNoLogin means that a page was not read, because the source's saved login could not be had.
var ErrNoLogin = errors.New("the saved login cannot be used")

// Inspect reads a page under the source's settings, and stores nothing. It follows redirects wherever they lead.
func (d *Desk) Inspect(ctx context.Context, source Source, typed string, opts visit.InspectOptions) (in Inspection, err error) {
	if source, err = source.resolve(); err != nil {
		return in, err
	}
	if err := d.take(ctx); err != nil {
		return in, err
	}
	defer d.leave()
	met, err := source.meet(ctx, d.db, typed)
	if err != nil {
		return in, err
	}
	inspect := func(v *visit.Visitor) (err error) {
		in, err = inspectPage(ctx, source, v, met, opts)
		return err
	}
	switch running := d.running.(type) {
	case *visit.Visitor:
		if opts.Screenshot { // a run's browser loads no images
			err = running.WithBrowser(source.Options, inspect)
		} else {
			err = inspect(running)
		}
	case interface{ Own() *visit.Visitor }: // a Crew, whose workers' browsers cannot be looked into
		err = running.Own().WithBrowser(source.Options, inspect)
	default:
		err = d.withVisitor(ctx, source, inspect)
	}
	return in, err
}
