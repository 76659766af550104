// Package console holds the browser's side of rendex serve: the console, and the search widget for other sites.
//
// Both are plain ES modules that need no build. They use only the public API, so the files hold no secret and are
// served to anyone.
package console

import (
	"embed"
	"io/fs"
	"net/http"
	"strings"
	"sync"
)

//go:embed app shared widget
var files embed.FS

// policy lets the console run only its own scripts and styles, and parse markup only in app/ui/article.js.
// Images are the exception: they come from the crawled sites, and a screenshot is data.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src http: https: data:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types inert"

// Handler serves the console at /, its files under /app/ and /shared/, and the widget at /widget.js.
func Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", embedded("app/index.html"))
	mux.Handle("GET /widget.js", newAsset("widget.js", bundleWidget))
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() && !strings.HasPrefix(name, "widget/") && name != "app/index.html" {
			mux.Handle("GET /"+name, embedded(name))
		}
		return nil
	})
	return mux
}

func embedded(name string) http.Handler {
	return newAsset(name, func() []byte { return read(name) })
}

// read returns an embedded file. The names are the package's own, so a missing one is a bug.
func read(name string) []byte {
	data, err := files.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return data
}

// newAsset serves a file that is prepared when it is first asked for.
func newAsset(name string, content func() []byte) http.Handler {
	prepared := sync.OnceValue(func() asset { return prepare(name, content()) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { prepared().serve(w, r) })
}
