package crawl

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rendex/rendex/crawl/extract"
	"github.com/rendex/rendex/crawl/fetch"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/loginseq"
	"github.com/rendex/rendex/storage"
)

// counter is a page whose title is the number of visits that a cookie has counted.
func counter(links ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var n int
		_, _ = fmt.Sscanf(r.Header.Get("Cookie"), "visits=%d", &n)
		w.Header().Set("Set-Cookie", fmt.Sprint("visits=", n+1))
		page(fmt.Sprint(n+1), links...)(w, r)
	}
}

func savedCookies(t *testing.T, db *storage.DB, s *site) string {
	u := must(url.Parse(s.URL))
	return must(ReadJar(t.Context(), db, u.Host)).State.CookieHeader(u)
}

func TestTheNextRunReusesTheJarOfTheSameUserAndKey(t *testing.T) {
	s, db := newSite(t, routes{"/": counter()}), newDB(t)
	source := quick(s.URL)
	run := func(title, note string) {
		t.Helper()
		if got := crawl(t, db, source).JarNote; !strings.Contains(got, note) || note == "" && got != "" {
			t.Errorf("the note is %q, want %q", got, note)
		}
		expectTitles(t, db, title)
	}
	run("1", "")
	run("2", "")
	source.Fetch.Username = "other"
	run("1", "")
	t.Setenv("RENDEX_KEY", "another key")
	run("1", "began signed out")
	run("2", "")

	for _, name := range []string{"RENDEX_KEY", "HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, "")
	}
	run("1", "not saved")
}

func TestTheJarIsSavedDuringARunAndAfterAnInterruption(t *testing.T) {
	s, db := newSite(t, nil), newDB(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	s.set(routes{
		"/": counter("/wait"),
		"/wait": func(w http.ResponseWriter, r *http.Request) {
			for savedCookies(t, db, s) != "visits=1" && ctx.Err() == nil {
				time.Sleep(50 * time.Millisecond)
			}
			counter("/stop")(w, r)
		},
		"/stop": func(http.ResponseWriter, *http.Request) { cancel() },
	})
	if _, err := Run(ctx, db, quick(s.URL), nil); !errors.Is(err, context.Canceled) || savedCookies(t, db, s) != "visits=2" {
		t.Errorf("got %v, and saved %q", err, savedCookies(t, db, s))
	}
}

func TestALookAddsAndDisplacesNothing(t *testing.T) {
	s, path := newSite(t, routes{"/": counter()}), filepath.Join(t.TempDir(), "index.db")
	u, source := must(url.Parse(s.URL)), quick(s.URL)
	source.Fetch.Username = "owner"
	// look rotates the cookie, and checks what the session began with.
	look := func(source Source, want string) {
		t.Helper()
		must(0, Look(t.Context(), path, source, func(v *visit.Visitor) error {
			if got := v.Session().CookieHeader(u); got != want {
				t.Errorf("began with %q, want %q", got, want)
			}
			v.Session().Receive(u, http.Header{"Set-Cookie": {"visits=" + source.Fetch.Username}})
			return nil
		}))
	}
	look(source, "")
	if _, err := os.Stat(path); err == nil {
		t.Fatal("an index was made")
	}
	db := must(storage.OpenOrCreate(t.Context(), path))
	defer db.Close()
	if look(source, ""); len(must(db.Sources(t.Context()))) > 0 {
		t.Error("a source was added")
	}

	crawl(t, db, source)
	look(quick(s.URL), "")
	held := must(OpenJar(t.Context(), db, source, loginseq.NewSession()))
	look(source, "")
	if err := held.Close(); err != nil {
		t.Fatal(err)
	}
	look(source, "visits=1")
	look(source, "visits=owner")
}

// refusing finds every page gone, and then has its credentials refused.
type refusing struct {
	signedOut
	gone chan struct{}
}

func (refusing) Concurrency() int { return 4 }

func (r refusing) Visit(ctx context.Context, job visit.Job) (visit.Result, error) {
	switch {
	case job.Kind == visit.KindStart:
		return visit.Result{Outcome: visit.Read, Links: []string{job.URL + "a", job.URL + "b"}}, nil
	case strings.HasSuffix(job.URL, "/b"):
		<-r.gone
		return visit.Result{}, fetch.ErrCredentialsRefused
	case strings.HasSuffix(job.URL, "/a"):
		close(r.gone)
		<-ctx.Done()
	}
	return visit.Result{Outcome: visit.Gone}, nil
}

func TestRefusedCredentialsStopTheRunAndDeleteNothing(t *testing.T) {
	s, db := newSite(t, routes{"/": page("home", "/a", "/b"), "/a": page("a"), "/b": page("b")}), newDB(t)
	crawl(t, db, quick(s.URL))
	_, err := runWith(t.Context(), db, must(quick(s.URL).resolve()), refusing{gone: make(chan struct{})}, nil)
	if !errors.Is(err, fetch.ErrCredentialsRefused) || !strings.Contains(err.Error(), "keeps its pages") {
		t.Errorf("got %v", err)
	}
	expectTitles(t, db, "a b home")
}

func TestSignOutLinksAreListedAndNotVisited(t *testing.T) {
	const site = "http://localhost:1/"
	out := []string{site + "bye", "https://elsewhere.test/bye"}
	avoided := []visit.Avoided{{URL: out[0]}, {URL: out[1]}}
	summary, visits := play(t, newDB(t), quick(site), map[string]visit.Result{
		site:       {Outcome: visit.Read, Document: &extract.Document{}, Links: []string{site + "a"}, Avoided: avoided},
		site + "a": {Outcome: visit.Read, Document: &extract.Document{}, Links: out, Avoided: avoided},
	})
	if summary.Indexed != 2 || summary.Skipped != 1 || summary.Queued != 0 || visits[out[0]]+visits[out[1]] > 0 {
		t.Errorf("got %+v after %v", summary, visits)
	}
}
