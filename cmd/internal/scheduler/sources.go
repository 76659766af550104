package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/storage"
)

// ErrAmbiguous means that a request must name its source.
var ErrAmbiguous = errors.New("name one as source")

const howToAdd = "to add one, list it under sources in " + configs.DefaultFile + " and restart the server"

// source is one that is in the configuration, in the index, or in both. Its settings are unchecked and have no secrets.
type source struct {
	crawl.Source
	// listed tells that the file has it, and crawled that the file also says what to crawl.
	listed, crawled bool
	// private is as in [storage.Standing].
	private string
	// refusedAt names the source, this or another, at which the account was refused.
	refusedAt string
}

// account is what a site may lock. It is zero for a source that has none.
type account struct{ username, password, httpUsername, httpPassword string }

// is tells whether two sources have an account, and the same one.
func (a account) is(other account) bool { return a == other && a != account{} }

func (s source) account() account {
	if f := s.Fetch; s.crawled && f.Username+f.HTTPUsername != "" {
		return account{f.Username, f.Password, f.HTTPUsername, f.HTTPPassword}
	}
	return account{}
}

// Check reports the first mistake in the schedules and audiences of a configuration, or in a source that it crawls.
func Check(config *configs.Config) error {
	if _, err := config.Select(nil, ""); err != nil && !errors.Is(err, configs.ErrNoSources) {
		return err
	}
	for _, source := range append([]crawl.Source{config.Defaults()}, config.Declared()...) {
		if _, err := source.Timetables(); err != nil {
			return err
		}
		if err := source.Audience.Validate(); err != nil {
			return err
		}
	}
	return nil
}

// sources returns those of the file in their order, and then the others in the index.
func (s *Scheduler) sources(ctx context.Context) ([]source, error) {
	standings, err := s.db.Standings(ctx)
	if err != nil {
		return nil, err
	}
	const uncrawled = "it has not been crawled yet"
	crawled, declared := s.config.Sources(), s.config.Declared()
	sources := make([]source, 0, max(len(crawled)+len(declared), len(standings)))
	for _, settings := range crawled {
		sources = append(sources, source{Source: settings, listed: true, crawled: true, private: uncrawled})
	}
	for _, settings := range declared {
		sources = append(sources, source{Source: settings, listed: true, private: uncrawled})
	}
	places := make(map[string]int, len(sources))
	for i := range sources {
		places[sources[i].Name] = i
	}
	for _, standing := range standings {
		i, listed := places[standing.Name]
		if !listed {
			i, sources = len(sources), append(sources, source{Source: s.config.Defaults()})
		}
		sources[i].Name, sources[i].private = standing.Name, standing.Private
		if standing.Refusal != "" {
			sources[i].refusedAt = standing.Name
		}
	}
	spreadRefusals(sources)
	return sources, nil
}

// spreadRefusals marks the sources that share an account with one at which it was refused.
func spreadRefusals(sources []source) {
	for i := range sources {
		if sources[i].refusedAt != sources[i].Name {
			continue
		}
		for j := range sources {
			if other := &sources[j]; other.refusedAt == "" && other.account().is(sources[i].account()) {
				other.refusedAt = sources[i].Name
			}
		}
	}
}

// source returns the one with a name, or the only one if the name is empty.
func (s *Scheduler) source(ctx context.Context, name string) (source, error) {
	sources, err := s.sources(ctx)
	if err != nil {
		return source{}, err
	}
	switch i := slices.IndexFunc(sources, named(name)); {
	case i >= 0:
		return sources[i], nil
	case name == "" && len(sources) == 1:
		return sources[0], nil
	case len(sources) == 0:
		return source{}, fmt.Errorf("%w: there is none yet; %s", storage.ErrUnknownSource, howToAdd)
	case name == "":
		return source{}, fmt.Errorf("there are several sources (%s): %w", namesOf(sources), ErrAmbiguous)
	}
	return source{}, fmt.Errorf("%w: %.100q; the server has %s; %s", storage.ErrUnknownSource, name, namesOf(sources), howToAdd)
}

// Name returns a name if a source has it, or that of the only source if it is empty.
func (s *Scheduler) Name(ctx context.Context, name string) (string, error) {
	source, err := s.source(ctx, name)
	return source.Name, err
}

func named(name string) func(source) bool { return func(s source) bool { return s.Name == name } }

// namesOf lists sources in a message.
func namesOf(sources []source) string {
	names := make([]string, len(sources))
	for i, source := range sources {
		names[i] = source.Name
	}
	return strings.Join(names, ", ")
}

func (s source) audience() (audience crawl.Audience, private string) {
	return audienceOf(s.Audience, s.listed, s.private)
}

// audienceOf returns who may search a source, and why if that is nobody for want of a setting. The top level's audience
// was not written with a private source in mind that the file does not list.
func audienceOf(setting *crawl.Audience, listed bool, private string) (crawl.Audience, string) {
	switch {
	case setting != nil && (listed || private == ""):
		return *setting, ""
	case private != "":
		return crawl.Audience{}, private
	}
	return crawl.Audience{Everyone: true}, ""
}

// Visible returns the names of the index's sources that a caller may search now. An anonymous one has no user name.
// Each search calls it, so it copies no settings.
func (s *Scheduler) Visible(ctx context.Context, user string, groups []string) (names []string, err error) {
	standings, err := s.db.Standings(ctx)
	topLevel := s.config.Defaults().Audience
	for _, standing := range standings {
		setting, listed := s.audiences[standing.Name]
		if !listed {
			setting = topLevel
		}
		if audience, _ := audienceOf(setting, listed, standing.Private); audience.Admits(user, groups) {
			names = append(names, standing.Name)
		}
	}
	return names, err
}

// settings returns those with which the server may crawl a source, with their secrets. If there are none, the error is
// a [ConflictError].
func (s *Scheduler) settings(ctx context.Context, source source) (crawl.Source, error) {
	if source.crawled {
		selections, err := s.config.Select(nil, source.Name)
		if err != nil {
			return crawl.Source{}, ConflictError{err}
		}
		return selections[0].Entire(), nil
	}
	settings, same, err := s.recall(ctx, source)
	if err == nil && !same {
		err = conflict("the server lacks the settings of %q: put them and its urls under sources in %s", source.Name, configs.DefaultFile)
	}
	return settings, err
}

// recall returns the settings that rendex crawl would now give the URLs of a source's last run, and whether they are the
// same as that run's.
func (s *Scheduler) recall(ctx context.Context, source source) (settings crawl.Source, same bool, err error) {
	last, err := s.lastRun(ctx, source.Name)
	if err != nil {
		return settings, false, err
	}
	if last == nil || len(last.StartURLs) == 0 {
		return settings, false, conflict("%q has no urls to crawl", source.Name)
	}
	selections, err := s.config.Select(last.StartURLs, source.Name)
	if err != nil {
		return settings, false, ConflictError{err}
	}
	settings = selections[0].Source
	if source.listed {
		settings.Audience = source.Audience
	}
	return settings, settings.Settings() == last.Settings, nil
}

// pause says why the source's credentials must not be tried unattended, or returns "".
func (s source) pause() string {
	switch s.refusedAt {
	case "":
		return ""
	case s.Name:
		return "paused, as its credentials were refused: correct them, restart the server and start a run"
	}
	return fmt.Sprintf("paused until %q, which has the same account, signs in again", s.refusedAt)
}
