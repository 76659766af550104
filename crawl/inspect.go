package crawl

import (
	"context"
	"errors"

	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/storage"
)

// Inspection is a look at a page.
type Inspection struct {
	visit.Inspection
	// Content is what would be stored, if anything.
	Content *storage.Content
	// Excluded names the rule that keeps the page out of the index, if one does.
	Excluded string
}

// Look calls use with a visitor for the source, and adds neither an index nor a source. The visitor has the login that is
// saved in the index at dbPath, and what becomes of that is saved. If there is no such index, or the source is not in it,
// is busy or has another user's login, the visitor begins signed out and nothing is saved.
func Look(ctx context.Context, dbPath string, source Source, use func(*visit.Visitor) error) error {
	return look(ctx, dbPath, source, func(_ *storage.DB, _ Source, v *visit.Visitor) error { return use(v) })
}

// Inspect is [Desk.Inspect] on the terms of [Look]. The page has the metadata that a sitemap gave it in the last crawl.
func Inspect(ctx context.Context, dbPath string, source Source, typed string, opts visit.InspectOptions) (in Inspection, err error) {
	err = look(ctx, dbPath, source, func(db *storage.DB, source Source, v *visit.Visitor) (err error) {
		var met storage.Met
		if db != nil {
			met, err = source.meet(ctx, db, typed)
		} else {
			_, met.URL, _, err = source.Spellings(typed)
		}
		if err == nil {
			in, err = inspectPage(ctx, source, v, met, opts)
		}
		return err
	})
	return in, err
}

// look also gives use the index, which is nil if there is none, and the resolved source.
func look(ctx context.Context, dbPath string, source Source, use func(*storage.DB, Source, *visit.Visitor) error) (err error) {
	if source, err = source.resolve(); err != nil {
		return err
	}
	v, err := source.NewVisitor()
	if err != nil {
		return err
	}
	defer v.Close()
	db, err := storage.Open(ctx, dbPath)
	if errors.Is(err, storage.ErrNoIndex) {
		return use(nil, source, v)
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	jar, err := borrowJar(ctx, db, source, v.Session())
	if err != nil {
		return err
	}
	return errors.Join(use(db, source, v), jar.closeAfterLook())
}

func inspectPage(ctx context.Context, source Source, v *visit.Visitor, met storage.Met, opts visit.InspectOptions) (in Inspection, err error) {
	c, err := coordinatorFor(source, v, met)
	if err != nil {
		return in, err
	}
	job := visit.Job{URL: met.URL, Kind: visit.KindPage, Site: c.site, Metadata: met.Metadata}
	if in.Inspection, err = v.Inspect(ctx, job, opts); err != nil || in.Result.Status == 0 {
		return in, err
	}
	if in.Result.Document != nil {
		in.Content = c.contentOf(in.Result.Document)
	}
	if in.Excluded = c.excludes(in.URL); in.Excluded != "" {
		return in, nil
	}
	h, err := c.hostWithRules(ctx, scope.Origin(in.URL))
	if refusal, refused := h.refusal(in.URL); refused {
		in.Excluded = refusal.Reason
	}
	return in, err
}
