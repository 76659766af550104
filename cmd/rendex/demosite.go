package main

import (
	"context"
	"crypto/rand"
	"embed"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"path"
	"sync"
	"time"
)

//go:embed demosite
var demoFiles embed.FS

const (
	// demoAddress is preferred to a random port, so that two demos into one index are one source.
	demoAddress  = "127.0.0.1:7707"
	demoUsername = "baker"
)

// demoSite is the built-in site while it is being served.
type demoSite struct {
	url, password string
	stop          func()
}

// serveDemoSite serves the built-in site on loopback until it is stopped.
func serveDemoSite(ctx context.Context) (*demoSite, error) {
	files, err := fs.Sub(demoFiles, "demosite")
	if err != nil {
		return nil, err
	}
	var config net.ListenConfig
	listener, err := config.Listen(ctx, "tcp", demoAddress)
	if err != nil {
		listener, err = config.Listen(ctx, "tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, fmt.Errorf("serving the demo site: %w", err)
	}
	site := &demoSite{url: "http://" + listener.Addr().String() + "/", password: rand.Text()}
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: site.handler(files)}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) })
	site.stop = func() {
		_ = server.Close()
		serving.Wait()
	}
	return site, nil
}

func (s *demoSite) handler(files fs.FS) http.Handler {
	public := func(w http.ResponseWriter, r *http.Request) {
		name := r.URL.Path
		if path.Ext(name) == "" { // every page is the same empty shell
			name = "index.html"
		}
		http.ServeFileFS(w, r, files, name)
	}
	pass := &http.Cookie{Name: "member", Value: rand.Text(), Path: "/", HttpOnly: true}
	private := func(w http.ResponseWriter, r *http.Request) {
		if cookie, err := r.Cookie(pass.Name); err == nil && cookie.Value == pass.Value {
			public(w, r)
		} else {
			http.Redirect(w, r, "/login", http.StatusSeeOther)
		}
	}

	mux := http.NewServeMux()
	mux.HandleFunc("/", public)
	mux.HandleFunc("/sitemap.xml", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>%s</loc></url></urlset>`, s.url)
	})
	mux.HandleFunc("/members", private)
	mux.HandleFunc("/data/members.json", private)
	mux.HandleFunc("/login", func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("name") != demoUsername || r.PostFormValue("password") != s.password {
			http.ServeFileFS(w, r, files, "login.html")
			return
		}
		http.SetCookie(w, pass)
		http.Redirect(w, r, "/members", http.StatusSeeOther)
	})
	mux.HandleFunc("/logout", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: pass.Name, Path: "/", MaxAge: -1})
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	return mux
}
