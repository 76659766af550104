package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/render"
	"github.com/rendex/rendex/storage"
)

func newCookiesCommand() *cobra.Command {
	cmd := asParent(&cobra.Command{
		Use:   "cookies",
		Short: "List, import or clear a source's saved cookies",
		Example: `  rendex cookies import cookies.txt --source example.com
  rendex cookies list
  rendex cookies clear`,
	})
	cmd.PersistentFlags().String("source", "", "the source's `name`, or its URL or host; needless if there is only one")
	importer := &cobra.Command{
		Use:   "import FILE",
		Short: "Add the cookies in a cookies.txt file or a Playwright storage state",
		Args:  needsOne("give the file to import"),
		RunE:  func(cmd *cobra.Command, args []string) error { return importCookies(cmd, args[0]) },
	}
	importer.Flags().Bool("all", false, "keep the cookies of other sites too")
	cmd.AddCommand(
		&cobra.Command{
			Use: "list", Short: "Show the cookies and storage keys, without their values", Args: noArgs,
			RunE: func(cmd *cobra.Command, _ []string) error { return withJar(cmd, listCookies) },
		},
		importer,
		&cobra.Command{
			Use: "clear", Short: "Forget the cookies and web storage, and so the login", Args: noArgs,
			RunE: func(cmd *cobra.Command, _ []string) error { return withJar(cmd, clearCookies) },
		},
	)
	return cmd
}

// withJar calls use with the index, which must exist, and the name of a source that is configured or in it.
func withJar(cmd *cobra.Command, use func(cmd *cobra.Command, db *storage.DB, source string) error) error {
	return withIndex(cmd, func(config *configs.Config, db *storage.DB) error {
		source, err := sourceOfJar(cmd.Context(), config, db, sourceFlag(cmd))
		if err != nil {
			return err
		}
		known, err := db.Sources(cmd.Context())
		if err != nil {
			return err
		}
		known = slices.Compact(slices.Sorted(slices.Values(append(known, configuredNames(config)...))))
		if !slices.Contains(known, source.Name) {
			return fmt.Errorf("%w: %q; use one of %q", storage.ErrUnknownSource, source.Name, known)
		}
		return use(cmd, db, source.Name)
	})
}

func listCookies(cmd *cobra.Command, db *storage.DB, source string) error {
	saved, err := crawl.ReadJar(cmd.Context(), db, source)
	if errors.Is(err, storage.ErrWrongKey) {
		return fmt.Errorf("%w: restore that key, or sign in again", err)
	} else if err != nil {
		return err
	}
	cookies, items := cookieRows(saved.State.Cookies), storageRows(saved.State.Storage)
	if len(cookies)+len(items) == 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s has no saved cookies.\n", printable(source))
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	if len(cookies) > 0 {
		fmt.Fprintf(table, "NAME\tDOMAIN\tPATH\tEXPIRES\tFLAGS\n%s\n", strings.Join(cookies, "\n"))
	}
	if len(cookies) > 0 && len(items) > 0 {
		fmt.Fprintln(table)
	}
	if len(items) > 0 {
		fmt.Fprintf(table, "KEY\tORIGIN\tSTORAGE\n%s\n", strings.Join(items, "\n"))
	}
	return table.Flush()
}

func cookieRows(cookies map[render.CookieKey]render.Cookie) (rows []string) {
	for _, key := range slices.SortedFunc(maps.Keys(cookies), func(a, b render.CookieKey) int {
		return cmp.Or(cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Path, b.Path))
	}) {
		c, expires := cookies[key], "session"
		if !c.Expires.IsZero() {
			if !c.Expires.After(time.Now()) {
				continue
			}
			expires = c.Expires.UTC().Format(time.RFC3339)
		}
		var flags []string
		if c.Secure {
			flags = append(flags, "Secure")
		}
		if c.HTTPOnly {
			flags = append(flags, "HttpOnly")
		}
		if c.SameSite != "" {
			flags = append(flags, "SameSite="+c.SameSite)
		}
		rows = append(rows, row(key.Name, key.Domain, key.Path, expires, strings.Join(flags, ",")))
	}
	return rows
}

func storageRows(origins map[string]render.WebStorage) (rows []string) {
	for _, origin := range slices.Sorted(maps.Keys(origins)) {
		for _, key := range slices.Sorted(maps.Keys(origins[origin].Local)) {
			rows = append(rows, row(key, origin, "local"))
		}
		for _, key := range slices.Sorted(maps.Keys(origins[origin].Session)) {
			rows = append(rows, row(key, origin, "session"))
		}
	}
	return rows
}

func row(cells ...string) string {
	for i, cell := range cells {
		cells[i] = cmp.Or(printable(cell), "-")
	}
	return strings.Join(cells, "\t")
}

func clearCookies(cmd *cobra.Command, db *storage.DB, source string) error {
	jar, err := db.OpenJar(cmd.Context(), source)
	if err != nil {
		return err
	}
	if err := errors.Join(jar.Clear(cmd.Context()), jar.Close()); err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Cleared the cookies and web storage of %s.\n", printable(source))
	return nil
}
