package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rendex/rendex/cmd/internal/scheduler"
	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/storage"
)

// The size of a page of runs, or of the log.
const (
	defaultLimit = 50
	maxLimit     = 1000
)

type sourceList struct {
	Sources []scheduler.Status `json:"sources"`
}

func (s *Server) listSources(c call, _ struct{}) (sourceList, error) {
	statuses, err := s.sources.Statuses(c.Context())
	return sourceList{statuses}, err
}

// checkPaging returns the limit in force for a list, once it has found that the source exists if one is named.
func (s *Server) checkPaging(c call, source string, limit int) (int, error) {
	if limit > maxLimit {
		return 0, badRequest("limit is %d: it must be between 1 and %d", limit, maxLimit)
	}
	var err error
	if source != "" {
		_, err = s.sources.Name(c.Context(), source)
	}
	return cmp.Or(limit, defaultLimit), err
}

type runsQuery struct {
	Source string `query:"source"`
	Limit  int    `query:"limit"`
	Offset int    `query:"offset"`
}

type runList struct {
	Runs  []storage.RunRecord `json:"runs"`
	Total int                 `json:"total"`
}

func (s *Server) listRuns(c call, q runsQuery) (runList, error) {
	limit, err := s.checkPaging(c, q.Source, q.Limit)
	if err != nil {
		return runList{}, err
	}
	runs, err := s.db.History(c.Context(), q.Source, limit, q.Offset)
	if err != nil {
		return runList{}, err
	}
	total, err := s.db.CountRuns(c.Context(), q.Source)
	return runList{append([]storage.RunRecord{}, runs...), total}, err
}

type startRequest struct {
	Source         string     `json:"source,omitempty"`
	Mode           crawl.Mode `json:"mode,omitempty"`
	AllowDeletions bool       `json:"allow_deletions,omitempty"`
}

func (s *Server) startRun(c call, r startRequest) (scheduler.Status, error) {
	if _, err := crawl.ParseMode(string(r.Mode)); err != nil && r.Mode != "" {
		return scheduler.Status{}, badRequest("%w", err)
	}
	return s.sources.Start(c.Context(), r.Source, r.Mode, r.AllowDeletions)
}

type stopRequest struct {
	Source string `json:"source,omitempty"`
}

func (s *Server) stopRun(c call, r stopRequest) (scheduler.Status, error) {
	return s.sources.Stop(c.Context(), r.Source)
}

type logQuery struct {
	Source   string `query:"source"`
	Outcome  string `query:"outcome"`
	Status   int    `query:"status"`
	Contains string `query:"contains"`
	Limit    int    `query:"limit"`
	Offset   int    `query:"offset"`
}

func (s *Server) readLog(c call, q logQuery) (storage.LogPage, error) {
	outcome := storage.Outcome(strings.ToLower(q.Outcome))
	if outcome != "" && !slices.Contains(storage.Outcomes(), outcome) {
		var known []string
		for _, each := range storage.Outcomes() {
			known = append(known, string(each))
		}
		return storage.LogPage{}, badRequest("outcome is %.40q: use one of %s", q.Outcome, strings.Join(known, ", "))
	}
	limit, err := s.checkPaging(c, q.Source, q.Limit)
	if err != nil {
		return storage.LogPage{}, err
	}
	return s.db.LogPage(c.Context(), storage.LogQuery{
		Source: q.Source, Outcome: outcome, Status: q.Status, Contains: strings.TrimSpace(q.Contains), Limit: limit, Offset: q.Offset,
	})
}
