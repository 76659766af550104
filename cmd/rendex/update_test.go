package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"reflect"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rendex/rendex/storage"
)

// tree is a site of linked pages with redirects and identical pages. Its second edition changes some and drops others.
type tree struct {
	size    int
	edition atomic.Int32
	// before is called with each request for a page.
	before atomic.Pointer[func()]
}

func (s *tree) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	n, err := strconv.Atoi("0" + r.URL.Path[1:])
	if before := s.before.Load(); before != nil && err == nil {
		(*before)()
	}
	edition := int(s.edition.Load())
	switch {
	case err != nil || n >= s.size || edition > 0 && n%9 == 8 && n > s.size/2:
		http.NotFound(w, r)
	case n%17 == 16:
		http.Redirect(w, r, "/"+strconv.Itoa(n+1), http.StatusFound)
	default:
		text := fmt.Sprint("Page ", n, " of edition ", edition*(n%2))
		if n%10 == 5 {
			text = fmt.Sprint("Copy ", n%3)
		}
		fmt.Fprintf(w, "<!doctype html><p>%s<a href=/%d></a><a href=/%d></a><a href=/%d></a>", text, 2*n+1, 2*n+2, n+7)
	}
}

func TestACrawlKilledTwentyTimesEndsLikeAnUnbrokenOne(t *testing.T) {
	t.Parallel()
	const kills = 20
	pages, random := &tree{size: 1500}, rand.New(rand.NewPCG(1, 2))
	site, broken, unbroken := serve(t, pages), newUser(t), newUser(t)
	for edition := range int32(2) {
		pages.edition.Store(edition)
		for range kills / 2 {
			var left atomic.Int32
			left.Store(1 + random.Int32N(120))
			reached := make(chan struct{})
			pages.before.Store(new(func() {
				if left.Add(-1) == 0 {
					close(reached)
				}
			}))
			crawl := broken.start("crawl", site.URL)
			select {
			case <-reached:
			case <-time.After(patience):
				t.Fatal("the crawl ended before it could be killed")
			}
			time.Sleep(time.Duration(random.Int64N(int64(2 * time.Millisecond))))
			_ = crawl.Process.Kill() // the exit code tells
			if o := crawl.wait(); o.code == exitFinished {
				t.Fatal("the crawl was not killed")
			}
		}
		expectText(t, broken.succeed("crawl", site.URL).stderr, "after resuming")
		unbroken.succeed("crawl", site.URL)

		got, want := broken.export(), unbroken.export()
		for _, documents := range []map[string]storage.Document{got, want} {
			for url, d := range documents {
				d.IndexedAt = time.Time{}
				documents[url] = d
			}
		}
		if len(want) < pages.size/2 || !reflect.DeepEqual(got, want) {
			t.Fatalf("edition %d: %d documents differ from the %d of an unbroken crawl", edition, len(got), len(want))
		}
		if got, want := broken.succeed("search", "copy").stdout, unbroken.succeed("search", "copy").stdout; len(got) != len(want) {
			t.Errorf("found %s, want %s", got, want)
		}
	}
}

func TestDryRunAndMassDeletion(t *testing.T) {
	var down atomic.Bool
	pages, u := &tree{size: 40}, newUser(t)
	site := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() && r.URL.Path != "/" {
			http.NotFound(w, r)
			return
		}
		pages.ServeHTTP(w, r)
	}))
	expectText(t, u.succeed("crawl", site.URL, "--dry-run").stdout, "add\t"+site.URL+"/1\n")
	u.succeed("crawl", site.URL)
	before := u.succeed("export").stdout

	pages.edition.Store(1)
	o := u.succeed("crawl", site.URL, "--dry-run", "--mode", "rebuild")
	expectText(t, o.stdout, "update\t"+site.URL+"/1\n", "remove\t"+site.URL+"/26\tHTTP 404")
	if files, _ := os.ReadDir(u.folder); len(files) != 1 || strings.Contains(o.stdout, "/2\n") {
		t.Errorf("left %v after %s", files, o.stdout)
	}

	down.Store(true)
	if o = u.run("crawl", site.URL); o.code != exitFailed || u.succeed("export").stdout != before {
		t.Errorf("the index changed, or the crawl exited with %d", o.code)
	}
	expectText(t, o.stderr, "--allow-deletions")
	expectText(t, u.succeed("log", site.URL+"/1").stdout, "is in the index", "404", "copy is kept")
	expectText(t, u.succeed("crawl", site.URL, "--allow-deletions").stderr, "removed")
	if left := u.export(); len(left) != 1 {
		t.Errorf("%d pages are left", len(left))
	}
	expectRefusal(t, u.run("crawl", site.URL, "--mode", "fast"), exitUsage, "refresh, rescan or rebuild")
}

func TestLogAndIndexCommands(t *testing.T) {
	u, site := newUser(t), serve(t, recipes())
	u.write("pages.csv", "Page;Note\r\n"+site.URL+"/tea;hot\r\n")
	u.write("rendex.yaml", fmt.Sprintf(`sources:
  - {name: all, urls: '%s', exclude: [{ends: coffee}, {contains: typo}]}
  - {name: picks, url_list_file: pages.csv}`, site.URL))
	expectText(t, u.succeed("crawl").stderr, "matched nothing:", "typo", "Indexed 1 page of picks")
	expectText(t, u.succeed("log", "--outcome", "skipped").stdout, "\tskipped\t-\t"+site.URL+"/coffee\t")
	expectText(t, u.succeed("log", hostOf(site)+"/coffee").stdout, "is not in the index", "exclude", "on "+site.URL+"/")
	expectText(t, u.succeed("log", site.URL+"/none").stdout, "No crawl has met it")
	expectRefusal(t, u.run("log", "--outcome", "lost"), exitUsage, "failed")

	expectRefusal(t, u.run("index", "remove", site.URL+"/tea"), exitUsage, "--source")
	u.succeed("index", "remove", site.URL+"/tea", "--source", "all")
	u.succeed("index", "add", site.URL+"/coffee")
	expectRefusal(t, u.run("index", "add", site.URL+"/none"), exitFailed, "could not be indexed")
	u.succeed("crawl")
	expectText(t, u.succeed("log", site.URL+"/tea", "--source", "all", "--json").stdout, `"in_index":false`, "index remove")
	expectText(t, u.export("--source", "all")[site.URL+"/coffee"].URL, "coffee")

	expectRefusal(t, u.run("index", "empty"), exitUsage, "--source")
	expectText(t, u.succeed("index", "empty", "--source", "all").stderr, "Removed 2 pages")
	if left := u.export(); len(left) != 1 {
		t.Errorf("left %v", left)
	}
}
