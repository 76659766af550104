package scheduler

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"go.uber.org/goleak"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/storage"
)

func TestMain(m *testing.M) {
	_ = os.Setenv("RENDEX_KEY", "a key for tests") // so that none is made in the user's folder
	goleak.VerifyTestMain(m)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// world is an index and a site, which outlast the servers that a test starts.
type world struct {
	*testing.T
	db   *storage.DB
	site *httptest.Server
	// While hold is set, a request for /slow is announced on reached and never answered.
	hold    atomic.Bool
	reached chan struct{}
	// logins counts the requests with a password, of which only "right" passes under /private/.
	logins atomic.Int32
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{T: t, reached: make(chan struct{}, 9)}
	w.db = must(storage.OpenOrCreate(t.Context(), filepath.Join(t.TempDir(), "index.db")))
	w.site = httptest.NewServer(w)
	t.Cleanup(func() {
		w.site.Close()
		w.db.Close()
	})
	return w
}

func (w *world) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	_, password, signedIn := r.BasicAuth()
	if signedIn {
		w.logins.Add(1)
	}
	switch path := r.URL.Path; {
	case strings.HasPrefix(path, "/private/") && password != "right":
		out.Header().Set("WWW-Authenticate", `Basic realm="private"`)
		out.WriteHeader(http.StatusUnauthorized)
	case strings.HasSuffix(path, "/slow") && w.hold.Load():
		w.reached <- struct{}{}
		<-r.Context().Done()
	case strings.HasSuffix(path, "/"), strings.HasSuffix(path, "/slow"):
		fmt.Fprintf(out, `<!doctype html><title>%s</title><p>Some text and <a href="slow">a link</a>`, path)
	default:
		http.NotFound(out, r)
	}
}

// start returns the Scheduler of a server that is started with a configuration, in which SITE is the site's URL.
func (w *world) start(text string) *Scheduler {
	path := filepath.Join(w.TempDir(), "rendex.yaml")
	must(0, os.WriteFile(path, []byte(strings.ReplaceAll(text, "SITE", w.site.URL)), 0o600))
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.String("config", "", "")
	must(0, flags.Set("config", path))
	config := must(configs.Load(flags))
	must(0, Check(config))
	s := must(New(w.Context(), w.db, config, crawl.Run, slog.New(slog.DiscardHandler)))
	w.Cleanup(s.Close)
	return s
}

// expectRuns looks at the schedules once, some time from now, and compares the runs that this leads to.
func (w *world) expectRuns(s *Scheduler, later time.Duration, want string) {
	w.Helper()
	before := must(w.db.CountRuns(w.Context(), ""))
	s.now = func() time.Time { return time.Now().Add(later) }
	// A run that is recorded in the present would be due again at once, so each is held until all have been started.
	gate := make(chan struct{})
	s.crawl = func(ctx context.Context, db *storage.DB, source crawl.Source, progress func(crawl.Progress)) (crawl.Summary, error) {
		<-gate
		return crawl.Run(ctx, db, source, progress)
	}
	must(s.startDue(w.Context()))
	close(gate)
	s.runs.Wait()
	s.now = time.Now

	runs := must(w.db.History(w.Context(), "", 99, 0))
	var got []string
	for _, run := range runs[:len(runs)-before] {
		got = append(got, fmt.Sprint(run.Source, " ", run.Mode, " ", run.State))
	}
	if slices.Sort(got); strings.Join(got, ", ") != want {
		w.Errorf("after %v, the runs are %q, want %q", later, got, want)
	}
}

func (w *world) statusOf(s *Scheduler, name string) Status {
	return must(s.status(w.Context(), must(s.source(w.Context(), name))))
}

func TestAMissedRunIsMadeUpOnceInItsMostThoroughMode(t *testing.T) {
	const config = `sources:
- {name: a, urls: SITE/a/, schedule: [{cron: every 1h, mode: refresh}, every 24h, {cron: every 240h, mode: rebuild}]}
- {name: never, urls: SITE/never/, schedule: off}`
	w := newWorld(t)
	w.expectRuns(w.start(config), 0, "a rebuild finished")
	w.expectRuns(w.start(config), 30*time.Minute, "")
	w.expectRuns(w.start(config), 5*time.Hour, "a refresh finished")
	w.expectRuns(w.start(config), 100*time.Hour, "a rescan finished")
	w.expectRuns(w.start(config), 999*time.Hour, "a rebuild finished")
}

func TestOnlyARunAsThoroughPutsATimetableOff(t *testing.T) {
	start := time.Date(2026, 3, 4, 10, 0, 0, 0, time.UTC)
	endings := storage.Endings{First: start, Latest: map[string]time.Time{"refresh": start.Add(5 * time.Hour), "rescan": start.Add(time.Hour)}}
	for mode, want := range map[crawl.Mode]time.Duration{crawl.Refresh: 6 * time.Hour, crawl.Rescan: 2 * time.Hour, crawl.Rebuild: time.Hour} {
		hourly := crawl.Timetable{Mode: mode, Next: func(t time.Time) time.Time { return t.Add(time.Hour) }}
		if got := due(hourly, endings, start).Sub(start); got != want {
			t.Errorf("a %s is due after %v, want %v", mode, got, want)
		}
	}
}

func TestEverySourceGetsItsTurn(t *testing.T) {
	w := newWorld(t)
	s := w.start("schedule: every 9h\nsources: [{name: a, urls: SITE/a/}, {name: b, urls: SITE/b/}, {name: c, urls: SITE/c/}]")
	w.expectRuns(s, 0, "a rescan finished, b rescan finished")
	w.expectRuns(s, 0, "c rescan finished")
}

func TestAnInterruptedRunResumesAtTheStartAndAStoppedOneDoesNot(t *testing.T) {
	const config = "sources: [{name: a, urls: SITE/a/, schedule: every 9h}]"
	w := newWorld(t)
	w.hold.Store(true)
	s := w.start(config)
	must(s.Start(t.Context(), "", crawl.Rebuild, false))
	<-w.reached
	other := w.start(config)
	for _, scheduler := range []*Scheduler{s, other} {
		if _, err := scheduler.Start(t.Context(), "a", "", false); !errors.As(err, new(ConflictError)) {
			t.Errorf("a second run gave %v", err)
		}
	}
	w.expectRuns(other, 99*time.Hour, "")
	if status := w.statusOf(other, "a"); status.State != RunningElsewhere || status.Progress.Queued != 1 {
		t.Errorf("another process sees %+v", status)
	}
	s.Close()

	s = w.start(config)
	must(s.startDue(t.Context()))
	<-w.reached
	if run := must(s.Stop(t.Context(), "a")).LastRun; run.State != storage.RunStopped || run.Mode != "rebuild" || run.ID != 1 {
		t.Errorf("the last run is %+v", run)
	}
	w.hold.Store(false)
	w.expectRuns(w.start(config), 0, "")
	w.expectRuns(w.start(config), 10*time.Hour, "a rescan finished")
}

func TestRefusedCredentialsPauseEverySourceWithThatAccount(t *testing.T) {
	const config = `sources:
- {name: a, urls: SITE/private/a/, username: ada, password: %s}
- {name: b, urls: SITE/private/b/, username: ada, password: %[1]s}`
	w := newWorld(t)
	w.expectRuns(w.start(fmt.Sprintf(config, "wrong")), 0, "a rescan refused")
	attempts := w.logins.Load()

	s := w.start(fmt.Sprintf(config, "right"))
	w.expectRuns(s, 99*time.Hour, "")
	for name, note := range map[string]string{"a": "credentials were refused", "b": `"a", which has the same account`} {
		if status := w.statusOf(s, name); status.State != Paused || !strings.Contains(status.Note, note) {
			t.Errorf("got %+v", status)
		}
	}
	if _, err := s.Index(t.Context(), "a", w.site.URL+"/private/a/"); !errors.As(err, new(ConflictError)) || w.logins.Load() != attempts {
		t.Errorf("indexing a page gave %v, and %d more logins", err, w.logins.Load()-attempts)
	}

	must(s.Start(t.Context(), "a", "", false))
	s.runs.Wait()
	w.expectRuns(s, 0, "b rescan finished")
}

func TestARunThatCannotBeginWaitsForItsNextTurn(t *testing.T) {
	w := newWorld(t)
	s := w.start("sources: [{name: a, urls: SITE/a/, schedule: every 9h}]")
	var calls atomic.Int32
	s.crawl = func(context.Context, *storage.DB, crawl.Source, func(crawl.Progress)) (crawl.Summary, error) {
		calls.Add(1)
		return crawl.Summary{}, errors.New("no workers")
	}
	for range 3 {
		must(s.startDue(t.Context()))
		s.runs.Wait()
	}
	if status := w.statusOf(s, "a"); calls.Load() != 1 || status.Note != "no workers" {
		t.Errorf("%d attempts led to %+v", calls.Load(), status)
	}
	w.expectRuns(s, 10*time.Hour, "a rescan finished")
}

func (w *world) crawlFromTheCommandLine(name string, change func(*crawl.Source)) {
	source := crawl.DefaultSource(w.site.URL + "/" + name + "/")
	source.Name = name
	change(&source)
	must(crawl.Run(w.Context(), w.db, source, nil))
}

func TestAnUnlistedSourceIsRescannedOnlyWithTheSameSettings(t *testing.T) {
	w := newWorld(t)
	for name, change := range map[string]func(*crawl.Source){
		"plain":  func(s *crawl.Source) { s.Updates.Mode = crawl.Rebuild },
		"paced":  func(s *crawl.Source) { s.Delay = new(time.Millisecond) },
		"header": func(s *crawl.Source) { s.Fetch.Headers = map[string]string{"X-Preview": "yes"} },
		"token":  func(s *crawl.Source) { s.Fetch.BearerToken = "a long token" },
	} {
		w.crawlFromTheCommandLine(name, change)
	}
	w.expectRuns(w.start("render: never"), 99*time.Hour, "")
	s := w.start("")
	w.expectRuns(s, 99*time.Hour, "plain rescan finished")
	if _, err := s.Start(t.Context(), "header", "", false); err == nil || err.Error() != w.statusOf(s, "header").NotCrawlable {
		t.Errorf("starting a run gave %v", err)
	}
}

func TestWhoSeesWhat(t *testing.T) {
	w := newWorld(t)
	w.crawlFromTheCommandLine("open", func(*crawl.Source) {})
	w.crawlFromTheCommandLine("keyed", func(s *crawl.Source) { s.Fetch.BearerToken = "a long token" })
	for _, step := range []struct{ config, anonymous, staff string }{
		{"", "open", "open"},
		{"audience: everyone", "open", "open"},
		{"audience: {groups: staff}", "", "open"},
		{"sources: [{name: keyed, urls: SITE/keyed/}]", "open", "open"},
		{"sources: [{name: keyed, audience: Everyone}]", "keyed open", "keyed open"},
		{"audience: everyone\nsources: [{name: keyed, urls: SITE/keyed/, audience: {groups: staff}}]", "open", "keyed open"},
		{"sources: [{name: keyed, audience: {groups: staff, denied_users: ada}}]", "open", "open"},
		{"sources: [{name: open, audience: {groups: []}}]", "", ""},
		{"", "", ""}, // the limit has been taken out of the file
	} {
		s := w.start(step.config)
		anonymous, staff := must(s.Visible(t.Context(), "", nil)), must(s.Visible(t.Context(), "ada", []string{"staff"}))
		if strings.Join(anonymous, " ") != step.anonymous || strings.Join(staff, " ") != step.staff {
			t.Errorf("with %q, anyone sees %q and staff %q", step.config, anonymous, staff)
		}
	}
}

func TestTheTopLevelsAudienceOutlastsACrawl(t *testing.T) {
	w := newWorld(t)
	s := w.start("audience: {groups: staff}")
	must(crawl.Run(t.Context(), w.db, must(s.config.Select([]string{w.site.URL}, "site"))[0].Source, nil))
	w.expectRuns(s, 99*time.Hour, "site rescan finished")
	if anonymous, staff := must(s.Visible(t.Context(), "", nil)), must(s.Visible(t.Context(), "ada", []string{"staff"})); len(anonymous) != 0 || len(staff) != 1 {
		t.Errorf("anyone sees %q and staff %q", anonymous, staff)
	}
}

func TestARunFromWhenTheClockWasAheadHoldsNothingUp(t *testing.T) {
	const config = "sources: [{name: a, urls: SITE/a/, schedule: every 9h}]"
	w := newWorld(t)
	w.expectRuns(w.start(config), 0, "a rescan finished")
	w.expectRuns(w.start(config), -10*time.Minute, "")
	w.expectRuns(w.start(config), -999*time.Hour, "a rescan finished")
}
