package storage

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"unicode"
)

const (
	// maxCounters is how many numbers may differ between a page and a variant of it. More would be content, such as the
	// second page of a table.
	maxCounters = 3
	// maxRemarkBytes is the length of the one line that a variant may add, such as "Redirected from Chai".
	maxRemarkBytes = 100
)

// selectVariants pairs the pages of the source ?1 with their canonical pages of the same title, where the two have one
// path or their texts differ in length by up to ?2. The latter leaves out a site's root, which an app names on every page,
// and a page with other fields or with sub-items, which its text does not speak for.
const selectVariants = `
	SELECT d.id, d.likeness, c.likeness, d.text, c.text,
		instr(d.url, '?') AND substr(d.url, 1, instr(d.url, '?')) = substr(c.url || '?', 1, instr(d.url, '?')) AS one_path,
		octet_length(d.text) - octet_length(c.text) BETWEEN 1 AND ?2 AND c.url GLOB '*://*/?*' AND d.fields = c.fields
			AND NOT EXISTS (SELECT 1 FROM documents WHERE parent = d.id AND parent <> 0) AS little_longer
	FROM documents d CROSS JOIN documents c ON c.source_id = d.source_id AND c.url = d.canonical
	WHERE d.source_id = ?1 AND d.canonical NOT IN ('', d.url) AND c.canonical IN ('', c.url)
		AND d.likeness <> c.likeness AND d.title = c.title AND (one_path OR little_longer)`

// mergeVariants treats a page as identical to its canonical page if their texts differ only in a few numbers, such as a
// count of views, or by one short line.
func (w *writer) mergeVariants(ctx context.Context) error {
	type variant struct {
		id          int64
		old, merged []byte
		same        bool
	}
	scan := func(rows *sql.Rows, v *variant) error {
		var text, original string
		var onePath, littleLonger bool
		err := rows.Scan(&v.id, &v.old, &v.merged, &text, &original, &onePath, &littleLonger)
		v.same = onePath && differInCounters(text, original) || littleLonger && addsOneRemark(text, original)
		return err
	}
	variants, err := collect(stream(ctx, w.tx, scan, selectVariants, w.run.sourceID, maxRemarkBytes+len("\n")))
	if err != nil {
		return err
	}
	for _, v := range variants {
		if !v.same {
			continue
		}
		if _, err := w.exec(ctx, `UPDATE documents SET likeness = ? WHERE id = ?`, v.merged, v.id); err != nil {
			return err
		}
		if err := w.hide(ctx, v.id); err != nil {
			return err
		}
		w.contested[string(v.old)], w.contested[string(v.merged)] = true, true
	}
	return nil
}

func differInCounters(a, b string) bool {
	counters := 0
	return slices.EqualFunc(strings.Fields(a), strings.Fields(b), func(x, y string) bool {
		if x == y {
			return true
		}
		counters++
		return counters <= maxCounters && isNumber(x) && isNumber(y)
	})
}

// addsOneRemark tells whether a text is another with one more line, which is short beside it.
func addsOneRemark(text, original string) bool {
	lines, wanted := strings.Split(text, "\n"), strings.Split(original, "\n")
	if len(lines) != len(wanted)+1 {
		return false
	}
	i := 0
	for i < len(wanted) && lines[i] == wanted[i] {
		i++
	}
	return slices.Equal(lines[i+1:], wanted[i:]) && len(lines[i]) <= min(maxRemarkBytes, len(original)/4)
}

func isNumber(word string) bool {
	return strings.ContainsFunc(word, unicode.IsDigit) && !strings.ContainsFunc(word, unicode.IsLetter)
}
