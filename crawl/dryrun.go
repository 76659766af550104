package crawl

import (
	"context"
	"errors"

	"github.com/rendex/rendex/storage"
)

// DryRun is [Run] on a copy of the index. It calls each for the pages that would be added, updated or removed. Of the
// index itself, only the saved cookies change.
func DryRun(
	ctx context.Context, db *storage.DB, source Source, progress func(Progress), each func(storage.Difference) error,
) (summary Summary, err error) {
	source, visitor, err := prepare(ctx, source)
	if err != nil {
		return summary, err
	}
	defer visitor.Close()
	jar, err := openJarToTry(ctx, db, source, visitor.Session())
	if err != nil {
		return summary, err
	}
	defer func() { err = errors.Join(err, jar.Close()) }()
	copied, err := db.Rehearse(ctx, source.Name)
	if err != nil {
		return summary, err
	}
	defer func() { err = errors.Join(err, copied.Close()) }()

	source.dry = true
	summary, runErr := runWith(ctx, copied.DB, source, visitor, progress)
	summary.JarNote = jar.Note
	if runErr != nil && !errors.As(runErr, new(*LossError)) && !errors.As(runErr, new(*EmptyError)) {
		return summary, runErr
	}
	for difference, err := range copied.Differences(ctx) {
		if err == nil {
			err = each(difference)
		}
		if err != nil {
			return summary, err
		}
	}
	return summary, runErr
}
