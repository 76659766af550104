package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/sitemap"
)

// fileName matches the arguments that begin with a folder or a file's name, which must not be tried as a host.
var fileName = regexp.MustCompile(`(?i)^([./~\\]|[a-z]:[\\/]|[^.:/]+(/|$)|[^/]*\.(xml|gz|txt|html?|rss|rdf|atom)$)`)

// sitemapCommand is one run of rendex sitemap.
type sitemapCommand struct {
	cmd          *cobra.Command
	base, source string
	// printed holds the URLs on standard output.
	printed map[string]bool
}

func newSitemapCommand() *cobra.Command {
	s := &sitemapCommand{printed: map[string]bool{}}
	s.cmd = &cobra.Command{
		Use:   "sitemap URL|FILE",
		Short: "Test a sitemap, and print its URLs",
		Long: `Test a sitemap, and print its URLs, one a line. Its format, counts and problems
go to standard error.

A URL is read under the settings and saved login of the source that covers it,
and an index is followed. A file, or - for standard input, uses no network, and
an index's children are printed.`,
		Example: `  rendex sitemap example.com/sitemap.xml
  rendex sitemap public/sitemap.xml --base https://example.com/sitemap.xml`,
		Args: needsOne("give the URL or the file of a sitemap"),
		RunE: func(_ *cobra.Command, args []string) error { return s.run(args[0]) },
	}
	flags := s.cmd.Flags()
	flags.StringVar(&s.base, "base", "", "the `URL` at which the file is published")
	flags.StringVar(&s.source, "source", "", "use the settings of the configured source with this `name`")
	flags.Bool("strict-sitemaps", false, "hold the sitemap to the limits of the protocol")
	flags.String("sitemap-xpath", "", "the `XPath` of the part of an HTML sitemap whose links count")
	addLoginFlags(s.cmd)
	addBrowserFlags(s.cmd)
	return s.cmd
}

func (s *sitemapCommand) run(arg string) error {
	config, err := loadConfig(s.cmd)
	if err != nil {
		return err
	}
	if isFileName(arg) {
		err = s.readFile(config, arg)
	} else {
		err = s.readURL(config, arg)
	}
	if err == nil && len(s.printed) == 0 {
		return errors.New("the sitemap lists no URLs")
	}
	return err
}

// isFileName tells whether an argument names a file, which need not exist, and not a URL.
func isFileName(arg string) bool {
	if info, err := os.Stat(arg); err == nil && !info.IsDir() {
		return true
	}
	host, _, _ := strings.Cut(arg, "/")
	return fileName.MatchString(arg) && !strings.EqualFold(host, "localhost")
}

func (s *sitemapCommand) readFile(config *configs.Config, name string) error {
	parser, err := s.fileParser(config)
	if err != nil {
		return asUsage(err)
	}
	input, err := openInput(s.cmd, name)
	if err != nil {
		return fmt.Errorf("%w, or give a URL that begins with https://", err)
	}
	defer input.Close()
	name = inputName(name)

	var entries []sitemap.Entry
	report, err := parser.Parse(input, func(entry sitemap.Entry) {
		entry.Metadata = nil
		entries = append(entries, entry)
	})
	switch {
	case s.cmd.Context().Err() != nil:
		return s.cmd.Context().Err()
	case errors.Is(err, sitemap.ErrEmptyPage) && len(report.Problems) > 0: // the problems say why
	case err != nil && len(entries) == 0, errors.As(err, new(*sitemap.LimitError)):
		return fmt.Errorf("%s: %w", name, err)
	case err != nil:
		report.Problems = slices.Insert(report.Problems, 0, err.Error())
	}
	s.describe(name, report.Format, entries, report.Problems...)
	return s.print(entries, func(entry sitemap.Entry) string { return entry.Written })
}

// fileParser takes the settings of the source that is named, or else of the one that covers the base.
func (s *sitemapCommand) fileParser(config *configs.Config) (parser sitemap.Parser, err error) {
	source := config.Defaults()
	if s.base != "" {
		if parser.URL, err = scope.Start(s.base); err != nil {
			return parser, fmt.Errorf("--base: %w", err)
		}
		if source, err = config.SourceAt(parser.URL); err != nil {
			return parser, err
		}
	}
	if s.source != "" {
		var configured bool
		if source, configured = configuredSource(config, s.source); !configured {
			return parser, fmt.Errorf("no source is named %q: correct --source, or leave it out", s.source)
		}
	}
	parser.Options, parser.AllowHTML = source.Sitemap, true
	return parser, parser.Validate()
}

// describe reports one sitemap.
func (s *sitemapCommand) describe(name string, format sitemap.Format, entries []sitemap.Entry, problems ...string) {
	var pages, dated int
	for _, entry := range entries {
		if !entry.Sitemap {
			pages++
			if !entry.Modified.IsZero() {
				dated++
			}
		}
	}
	var counts []string
	if format != sitemap.Index {
		counts = append(counts, fmt.Sprintf("%s, %d with a date", count(pages, "URL"), dated))
	}
	if format == sitemap.Index || pages < len(entries) {
		counts = append(counts, count(len(entries)-pages, "sitemap"))
	}
	stderr := s.cmd.ErrOrStderr()
	fmt.Fprintf(stderr, "%s: %s, %s\n", printable(name), format, strings.Join(counts, ", "))
	for _, problem := range problems {
		if problem != "" {
			fmt.Fprintln(stderr, " ", printable(problem))
		}
	}
}

// print writes the entries that have not been written yet.
func (s *sitemapCommand) print(entries []sitemap.Entry, spell func(sitemap.Entry) string) error {
	out := bufio.NewWriter(s.cmd.OutOrStdout())
	for _, entry := range entries {
		if !s.printed[entry.URL] {
			s.printed[entry.URL] = true
			_, _ = io.WriteString(out, printable(spell(entry))+"\n") // Flush reports it
		}
	}
	return out.Flush()
}
