package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/storage"
	"github.com/rendex/rendex/storage/analyze"
	"github.com/rendex/rendex/storage/search"
)

//go:embed demosite
var demoFiles embed.FS

const (
	// demoAddress is preferred to a random port, so that two demos into one index are one source.
	demoAddress = "127.0.0.1:7707"
	demoResults = 5
)

func newDemoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo [URL]",
		Short: "Crawl a small built-in JavaScript site, or yours, and search it",
		Long: `Crawl a site and print a search of it, for a word taken from its pages.

With no URL, the site is a small built-in one that shows nothing without
JavaScript, and the index is temporary unless --db names one.`,
		Example: "  rendex demo\n  rendex demo example.com",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, urls []string) error {
			config, err := loadConfig(cmd)
			if err != nil {
				return err
			}
			if len(urls) == 0 {
				return demoBuiltIn(cmd, config)
			}
			selections, err := config.Select(urls, "")
			if err != nil {
				return asUsage(err)
			}
			return demo(cmd, config.DB, selections[0], suggest(cmd, "search", "WORDS"))
		},
	}
	addDelayFlag(cmd)
	addBrowserFlags(cmd)
	return cmd
}

func demoBuiltIn(cmd *cobra.Command, config *configs.Config) error {
	url, stop, err := serveDemoSite(cmd.Context())
	if err != nil {
		return err
	}
	defer stop()
	source, err := config.SourceFor(url, "")
	if err != nil {
		return asUsage(err)
	}
	source.Browser.WaitFor = "" // a configured selector describes some other site
	fmt.Fprintf(cmd.ErrOrStderr(), "Crawling a site that shows nothing without JavaScript, served at %s\n", url)

	if cmd.Flag("db").Changed {
		return demo(cmd, config.DB, configs.Selection{Source: source}, suggest(cmd, "search", "WORDS"))
	}
	folder, err := os.MkdirTemp("", "rendex-demo-")
	if err != nil {
		return fmt.Errorf("%w: set TMPDIR to a writable folder, or name a file with --db", err)
	}
	defer os.RemoveAll(folder)
	next := suggest(cmd, "crawl", "YOUR-SITE")
	return demo(cmd, filepath.Join(folder, configs.DefaultDB), configs.Selection{Source: source}, next)
}

// demo crawls a source into the index at dbPath, prints a search of it, and names the next command.
func demo(cmd *cobra.Command, dbPath string, selection configs.Selection, next string) (err error) {
	db, err := storage.OpenOrCreate(cmd.Context(), dbPath)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := crawlOne(cmd, db, selection); err != nil {
		return err
	}
	word, err := tellingWord(cmd.Context(), db, selection.Name)
	if err != nil {
		return err
	}
	if word == "" {
		return errors.New("the pages have no text to search for: if scripts write it, leave out --render never")
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "\nSearching for %q:\n\n", word)
	if err := searchAndPrint(cmd, db, search.Query{Text: word, Source: selection.Name, Limit: demoResults}); err != nil {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "Next:", next)
	return nil
}

// tellingWord returns a word that shows a search of the source off: one that its first pages use often, but not all of
// them, as they would the words of a menu. It is empty if the pages have no words.
func tellingWord(ctx context.Context, db *storage.DB, source string) (string, error) {
	const (
		sampledPages = 100
		// Shorter words are mostly those that any text has.
		longWord = 6
	)
	type use struct {
		word                   string
		times, pages, lastPage int
	}
	var (
		analyzer analyze.Analyzer
		uses     []*use
		byTerm   = map[string]*use{}
		page     int
	)
	for document, err := range db.Documents(ctx, source) {
		if err != nil {
			return "", err
		}
		if page == sampledPages {
			break
		}
		page++
		text := document.Text + "\n" + document.Title
		for token := range analyzer.Tokens(text) {
			u := byTerm[token.Term]
			if u == nil {
				u = &use{word: strings.ToLower(text[token.Start:token.End])}
				byTerm[token.Term], uses = u, append(uses, u)
			}
			if u.times++; u.lastPage != page {
				u.pages, u.lastPage = u.pages+1, page
			}
		}
	}
	best, bestScore := "", 0.0
	for _, u := range uses {
		score := float64(u.times*min(u.pages, demoResults)) * math.Log(float64(page+1)/float64(u.pages))
		if utf8.RuneCountInString(u.word) < longWord {
			score /= 100
		}
		if score > bestScore {
			best, bestScore = u.word, score
		}
	}
	return best, nil
}

// serveDemoSite serves the built-in site on loopback until stop is called.
func serveDemoSite(ctx context.Context) (url string, stop func(), err error) {
	site, err := fs.Sub(demoFiles, "demosite")
	if err != nil {
		return "", nil, err
	}
	var config net.ListenConfig
	listener, err := config.Listen(ctx, "tcp", demoAddress)
	if err != nil {
		listener, err = config.Listen(ctx, "tcp", "127.0.0.1:0")
	}
	if err != nil {
		return "", nil, fmt.Errorf("serving the demo site: %w", err)
	}
	files := http.FileServerFS(site)
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path.Ext(r.URL.Path) == "" { // every page is the same empty shell
			r.URL.Path = "/"
		}
		files.ServeHTTP(w, r)
	})}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) })
	return "http://" + listener.Addr().String() + "/", func() {
		_ = server.Close()
		serving.Wait()
	}, nil
}
