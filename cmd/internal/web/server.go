// Package web is the HTTP side of rendex serve: the API that openapi.yaml describes, its guards, and the console.
package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/rendex/rendex/cmd/internal/scheduler"
	"github.com/rendex/rendex/cmd/internal/web/console"
	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/storage"
	"github.com/rendex/rendex/storage/search"
)

const (
	headerTimeout = 10 * time.Second
	bodyTimeout   = time.Minute
	idleTimeout   = 2 * time.Minute
	// openTimeout limits a request that anyone may make, and adminTimeout the others, which may sign in and render.
	openTimeout  = 15 * time.Second
	adminTimeout = 5 * time.Minute
	// answerTimeout is the time that a client has beyond those to take its answer.
	answerTimeout = 30 * time.Second
	// grace is how long requests may take to end by themselves at a shutdown.
	grace = 5 * time.Second

	// maxHeaderSize leaves room for a token with many groups.
	maxHeaderSize = 64 << 10
)

// Server answers the requests for one index.
type Server struct {
	db       *storage.DB
	sources  *scheduler.Scheduler
	searcher *search.Searcher
	keys     Keys
	log      *slog.Logger

	maxPushSize int64
	guard       *guard
	limiter     *limiter
	metrics     *metrics
	// searching holds a place for each search that is under way, which bounds their memory.
	searching chan struct{}
	mux       *http.ServeMux
}

// New returns a Server. The endpoint is the one that it will be served on.
func New(
	db *storage.DB, sources *scheduler.Scheduler, config *configs.Config, at *Endpoint, keys Keys, log *slog.Logger,
) (*Server, error) {
	s := &Server{
		db: db, sources: sources, searcher: search.New(db, config.Search), keys: keys, log: log,
		maxPushSize: config.Server.MaxPushSize, metrics: newMetrics(sources),
		searching: make(chan struct{}, 4*runtime.GOMAXPROCS(0)), mux: http.NewServeMux(),
	}
	var err error
	if s.guard, err = newGuard(config.Server, at, log); err != nil {
		return nil, err
	}
	if s.limiter, err = newLimiter(config.Server, log); err != nil {
		return nil, err
	}
	byPath := map[string][]route{}
	for _, r := range s.routes() {
		byPath[r.path] = append(byPath[r.path], r)
	}
	for path, routes := range byPath {
		s.mux.Handle(path, s.metrics.observe(path, s.dispatch(routes)))
	}
	s.mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		s.fail(w, r, refuse(http.StatusNotFound, "there is no %.100s: /api/openapi.yaml describes the API", r.URL.Path))
	})
	s.mux.Handle("/", console.Handler())
	return s, nil
}

// ServeHTTP answers a request that names one of the server's hosts.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	secure(w.Header())
	if err := s.guard.checkHost(r.Host); err != nil {
		s.fail(w, r, err)
		return
	}
	s.mux.ServeHTTP(w, r)
}

// dispatch serves the routes of one path, which are all open or all the administrator's.
func (s *Server) dispatch(routes []route) http.HandlerFunc {
	open := routes[0].access != adminOnly
	var methods []string
	for _, r := range routes {
		methods = append(methods, r.method)
	}
	serve := func(w http.ResponseWriter, r *http.Request) error {
		if err := s.guard.checkOrigin(w.Header(), r, open); err != nil {
			return err
		}
		if open && r.Method == http.MethodOptions {
			answerPreflight(w)
			return nil
		}
		i := slices.Index(methods, strings.Replace(r.Method, http.MethodHead, http.MethodGet, 1))
		if i < 0 {
			w.Header().Set("Allow", strings.Join(methods, ", "))
			return refuse(http.StatusMethodNotAllowed, "%s takes only %s", r.URL.Path, strings.Join(methods, ", "))
		}
		who, err := s.admit(w, r, routes[i].access)
		if err != nil {
			return err
		}
		timeout := adminTimeout
		if open {
			timeout = openTimeout
		}
		ctx, cancel := context.WithTimeout(r.Context(), timeout)
		defer cancel()
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(timeout + answerTimeout)) // else the server's holds
		return routes[i].serve(call{w, r.WithContext(ctx), who, routes[i].access})
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if err := serve(w, r); err != nil {
			s.fail(w, r, err)
		}
	}
}

// admit tells who is calling, if they may. A wrong token counts towards the rate.
func (s *Server) admit(w http.ResponseWriter, r *http.Request, needed access) (caller, error) {
	who, err := s.keys.identify(r.Header.Get("Authorization"))
	if !who.admin && !s.limiter.allow(r, time.Now()) {
		w.Header().Set("Retry-After", s.limiter.retryAfter())
		return who, refuse(http.StatusTooManyRequests, "too many requests from this address: wait a moment")
	}
	switch {
	case needed == anyone, who.admin:
		return who, nil
	case err != nil, needed == byAudience:
		return who, err
	case who.user != "":
		return who, refuse(http.StatusForbidden, "a user's token may only search: this needs the admin token")
	}
	return who, refuse(http.StatusUnauthorized,
		"this needs the admin token, which `rendex token --admin` prints: send it as Authorization: Bearer TOKEN")
}

// Serve answers requests until the context ends, and then lets those under way finish.
func (s *Server) Serve(ctx context.Context, at *Endpoint) error {
	requests, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	server := &http.Server{
		Handler: s, BaseContext: func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: headerTimeout, ReadTimeout: bodyTimeout, WriteTimeout: answerTimeout, IdleTimeout: idleTimeout,
		MaxHeaderBytes: maxHeaderSize, ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	ended := make(chan error, 1)
	go func() {
		if at.certificate == nil {
			ended <- server.Serve(at.listener)
			return
		}
		server.TLSConfig = &tls.Config{GetCertificate: at.certificate.get}
		ended <- server.ServeTLS(at.listener, "", "")
	}()
	select {
	case err := <-ended:
		return errors.Join(fmt.Errorf("the server has stopped: %w", err), server.Close())
	case <-ctx.Done():
	}

	// Requests that outlast their grace are cancelled, and get as long again to close their browsers.
	defer time.AfterFunc(grace, abandon).Stop()
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*grace)
	defer cancel()
	if server.Shutdown(patience) != nil {
		_ = server.Close() // the listener is closed already
	}
	if err := <-ended; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
