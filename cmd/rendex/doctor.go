package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/PuerkitoBio/goquery"
	"github.com/spf13/cobra"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/crawl/extract/document"
	"github.com/rendex/rendex/render"
	"github.com/rendex/rendex/storage"
)

// severity is how a check came out. Only a problem keeps a crawl from working.
type severity string

const (
	fine    severity = "ok"
	notice  severity = "note"
	problem severity = "FAIL"
)

func newDoctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check that this machine can crawl",
		Args:  noArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return runChecks(cmd) },
	}
	cmd.Flags().String("chrome", "", "the `path` of the browser to check, or the ws:// address of one that is running")
	return cmd
}

func runChecks(cmd *cobra.Command) error {
	ctx, browser := cmd.Context(), render.DefaultOptions()
	config, configErr := loadConfig(cmd)
	if configErr == nil {
		browser.Chrome = config.Defaults().Browser.Chrome
	}

	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	var verdict error
	// check adds a row, with the given severity if run fails, and tells whether it passed.
	check := func(name string, ifFailed severity, run func() (string, error)) bool {
		result := fine
		detail, err := run()
		if err != nil {
			result, detail = ifFailed, err.Error()
		}
		if result == problem {
			verdict = errReported
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", result, name, printable(detail))
		return err == nil
	}
	check("configuration", problem, func() (string, error) {
		if configErr != nil {
			return "", configErr
		}
		return checkConfiguration(config)
	})
	check("SQLite", problem, func() (string, error) { return checkIndex(ctx) })
	started := check("Chrome", problem, func() (string, error) { return checkChrome(ctx, browser) })
	check("sandbox", notice, func() (string, error) { return checkSandbox(browser, started) })
	check("display", notice, checkDisplay)
	check("OCR", notice, checkOCR)
	for _, program := range document.Converters() {
		check(program.Reads, notice, program.Find)
	}
	if ctx.Err() != nil { // an interrupted check has found nothing out
		return ctx.Err()
	}
	return cmp.Or(table.Flush(), verdict)
}

func checkConfiguration(config *configs.Config) (string, error) {
	if _, err := config.SourceFor(doctorURL, ""); err != nil { // the settings of a site that is not listed
		return "", err
	}
	sources, err := config.Select(nil, "")
	if err != nil && !errors.Is(err, configs.ErrNoSources) {
		return "", err
	}
	if config.File == "" {
		return "there is no " + configs.DefaultFile + ", so the defaults apply", nil
	}
	return fmt.Sprintf("%s is valid and has %s", config.File, count(len(sources), "source")), nil
}

func checkIndex(ctx context.Context) (string, error) {
	dir, err := os.MkdirTemp("", "rendex-doctor-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	db, err := storage.OpenOrCreate(ctx, filepath.Join(dir, "check.db"))
	if err != nil {
		return "", err
	}
	return "an index can be made", db.Close()
}

// doctorURL is given to Chrome with its document, and never requested.
const doctorURL = "https://doctor.invalid/"

// noNetwork is a transport that refuses everything.
type noNetwork struct{}

func (noNetwork) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("the check uses no network")
}

func checkChrome(ctx context.Context, opts render.Options) (string, error) {
	pool, err := render.NewPool(opts, noNetwork{}, nil)
	if err != nil {
		return "", err
	}
	defer pool.Close()
	version, err := pool.Version(ctx)
	if err != nil {
		return "", err
	}
	page, err := pool.Render(ctx, render.Request{URL: doctorURL, Document: &render.Document{
		Status: http.StatusOK,
		Header: http.Header{"Content-Type": {"text/html"}},
		Body:   []byte(`<body><script>setTimeout(() => document.body.append("rendered"), 1000)</script>`),
	}})
	if err == nil && (page.Root == nil || goquery.NewDocumentFromNode(page.Root).Text() != "rendered") {
		err = errors.New("its script left no text")
	}
	if err != nil {
		return "", fmt.Errorf("%s starts, but cannot render a test page (%w): update it", version, err)
	}
	where, err := render.FindChrome(opts)
	if err != nil {
		where = opts.Chrome
	}
	return fmt.Sprintf("%s at %s renders a test page", version, where), nil
}

func checkSandbox(opts render.Options, started bool) (string, error) {
	switch {
	case strings.Contains(opts.Chrome, "://"):
		return "", errors.New("unknown: it depends on how the running browser was started")
	case !render.Sandboxed():
		return "", errors.New("off, because Chrome has none for root: run Rendex as another user to crawl sites that you do not trust")
	case !started:
		return "", errors.New("unknown until Chrome starts")
	}
	return "on", nil
}

func checkDisplay() (string, error) {
	if err := render.CheckDisplay(); err != nil {
		return "", err
	}
	path, err := render.FindChrome(render.Options{Visible: true})
	return "--visible will use " + path, err
}

func checkOCR() (string, error) {
	languages, err := document.OCRLanguages()
	return "Tesseract reads " + strings.Join(languages, ", "), err
}
