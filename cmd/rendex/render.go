package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/extract"
	"github.com/rendex/rendex/crawl/visit"
)

// renderCommand is one run of rendex render.
type renderCommand struct {
	cmd        *cobra.Command
	format     string
	screenshot string
	source     string
}

func newRenderCommand() *cobra.Command {
	r := &renderCommand{}
	r.cmd = &cobra.Command{
		Use:   "render URL",
		Short: "Show what would be indexed of one page, and why",
		Long: `Show what would be indexed of one page, and why.

The page is read under the settings of the configured source that covers it, and
is not stored. The content goes to standard output. What the page was waited
for, and what failed, goes to standard error.`,
		Example: `  rendex render example.com/pricing
  rendex render example.com/pricing --screenshot page.png
  rendex render example.com/pricing --visible --devtools`,
		Args: needsOne("give the URL of the page to render"),
		RunE: func(_ *cobra.Command, args []string) error { return r.run(args[0]) },
	}
	flags := r.cmd.Flags()
	flags.StringVar(&r.format, "format", "text", "the `format` to print: text, html, markdown or json")
	flags.StringVar(&r.screenshot, "screenshot", "", "save a picture of the page to this PNG `file`")
	flags.StringVar(&r.source, "source", "", "use the settings of the configured source with this `name`")
	addLoginFlags(r.cmd)
	addBrowserFlags(r.cmd)
	addFileFlags(r.cmd)
	return r.cmd
}

func (r *renderCommand) run(typed string) (err error) {
	if r.format, err = choose("format", r.format, "text", "html", "markdown", "json"); err != nil {
		return err
	}
	config, err := loadConfig(r.cmd)
	if err != nil {
		return err
	}
	source, err := config.SourceFor(typed, r.source)
	if err != nil {
		return asUsage(err)
	}
	if r.screenshot != "" {
		if strings.EqualFold(string(source.Render), string(visit.RenderNever)) {
			return asUsage(errors.New("a screenshot needs Chrome, and render is never: add --render auto"))
		}
		source.Render, source.Browser.LoadMedia = visit.RenderAlways, true
	}
	return r.inspect(config.DB, source)
}

// inspect shows the page once, or in a visible browser as often as the user asks.
func (r *renderCommand) inspect(dbPath string, source crawl.Source) error {
	ctx := r.cmd.Context()
	opts := visit.InspectOptions{Screenshot: r.screenshot != ""}
	var shown bool
	var showErr error
	if source.Browser.Visible {
		enter := presses(r.cmd.InOrStdin())
		opts.Hold = func(in visit.Inspection) bool {
			shown, showErr = true, r.show(in)
			if showErr != nil && !errors.Is(showErr, errReported) {
				return false
			}
			fmt.Fprintln(r.cmd.ErrOrStderr(), "The window stays open. Press Enter to capture the page again, or Ctrl-D to end.")
			select {
			case _, more := <-enter:
				return more
			case <-ctx.Done():
				return false
			}
		}
	}
	in, err := crawl.Inspect(ctx, dbPath, source, source.URLs[0], opts)
	if in.Excluded != "" {
		fmt.Fprintln(r.cmd.ErrOrStderr(), "A crawl would not index this page:", printable(in.Excluded))
	}
	switch {
	case shown:
		return showErr
	case err != nil:
		return err
	}
	return r.show(in.Inspection)
}

// show prints one capture. It fails if the page would not be indexed because it could not be read.
func (r *renderCommand) show(in visit.Inspection) error {
	if in.Page != nil && in.Page.Screenshot != nil {
		if err := os.WriteFile(r.screenshot, in.Page.Screenshot, 0o600); err != nil {
			return fmt.Errorf("cannot save the screenshot: %w", err)
		}
	}
	report := newPageReport(in)
	out := r.cmd.OutOrStdout()
	if r.format == "json" {
		if err := writeJSON(out, report); err != nil {
			return err
		}
	} else {
		content, err := r.content(in)
		if err != nil {
			return err
		}
		for line := range strings.Lines(content) {
			if _, err := fmt.Fprintln(out, printableLine(line)); err != nil {
				return err
			}
		}
		report.print(r.cmd.ErrOrStderr())
	}
	if outcome := in.Result.Outcome; outcome == visit.Failed || outcome == visit.Gone {
		reportError(r.cmd.ErrOrStderr(), fmt.Errorf("%s: %s", in.URL, in.Result.Reason))
		return errReported
	}
	return nil
}

func (r *renderCommand) content(in visit.Inspection) (string, error) {
	switch {
	case r.format == "html" && in.Tree != nil:
		var markup strings.Builder
		err := html.Render(&markup, in.Tree)
		return markup.String(), err
	case r.format == "html" && in.Result.Document != nil:
		return in.Result.Document.HTML, nil // that of a file
	case r.format == "markdown" && in.Result.Document != nil:
		return extract.Markdown(in.Result.Document.HTML)
	}
	return cmp.Or(in.Result.Document, &extract.Document{}).Text, nil
}
