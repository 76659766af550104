// Command formats has a rendex program write a small index with a row of every kind, and its export, for the tests of
// package storage to open in every later version. After adding migration N, run from the top of the repository:
//
//	make build && go run ./testdata/formats bin/rendex testdata/formats/N
//
// A file that has been kept is never made again.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	adminToken = "a-token-for-tests"
	cookies    = "127.0.0.1\tFALSE\t/\tFALSE\t0\ttheme\tdark\n"
	pushed     = `{"url": "https://shop.example.com/tin", "title": "Loaf tin", "text": "Steel.", "fields": {"price": 12.5}}`
	// The server is not told of the bakery, or it would resume the interrupted run.
	serverConfig = "sources: [{name: shop, audience: everyone}]"
	crawlConfig  = `
sources:
  - name: bakery
    urls: [%s/sitemap.xml]
    render: never
    fields:
      flour: .flour
      price: {selector: .price, type: number}
    scraping:
      urls: {ends: /faq}
      items: section
`
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: formats PROGRAM testdata/formats/N")
		os.Exit(2)
	}
	if err := keep(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, "formats:", err)
		os.Exit(1)
	}
}

// rendex is the program, with a folder to work in.
type rendex struct{ program, folder string }

// command returns one that is interrupted when ctx ends.
func (r rendex) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, r.program, args...)
	cmd.Dir, cmd.Stderr = r.folder, os.Stderr
	cmd.Env = []string{"HOME=" + r.folder, "RENDEX_KEY=a key for tests", "RENDEX_ADMIN_TOKEN=" + adminToken}
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return cmd
}

func keep(program, name string) (err error) {
	var r rendex
	if r.program, err = filepath.Abs(program); err != nil {
		return err
	}
	if r.folder, err = os.MkdirTemp("", "formats"); err != nil {
		return err
	}
	defer os.RemoveAll(r.folder)
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if err := r.crawl(ctx); err != nil {
		return err
	}
	if err := r.push(ctx); err != nil {
		return err
	}
	export, err := r.command(ctx, "export").Output()
	if err != nil {
		return err
	}
	index, err := os.ReadFile(filepath.Join(r.folder, "rendex.db"))
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(name+".db", index, 0o600), os.WriteFile(name+".jsonl", export, 0o600))
}

// crawl makes one whole run, some edits, and a run that is interrupted with a change waiting.
func (r rendex) crawl(ctx context.Context) error {
	second, interrupt := context.WithCancel(ctx)
	defer interrupt()
	site := &bakery{stalled: func() { time.AfterFunc(3*time.Second, interrupt) }}
	server := httptest.NewServer(site)
	defer server.Close()
	files := map[string]string{"rendex.yaml": fmt.Sprintf(crawlConfig, server.URL), "server.yaml": serverConfig, "cookies.txt": cookies}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(r.folder, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	for _, args := range [][]string{
		{"cookies", "import", "cookies.txt"}, {"crawl"}, {"index", "add", server.URL + "/unlisted"}, {"index", "remove", server.URL + "/draft"},
	} {
		if err := r.command(ctx, args...).Run(); err != nil {
			return err
		}
	}
	site.changed.Store(true)
	if r.command(second, "crawl").Run() == nil {
		return errors.New("the second run was not interrupted")
	}
	return nil
}

// push stores a document through the server.
func (r rendex) push(ctx context.Context) error {
	free, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	address := free.Addr().String()
	if err := free.Close(); err != nil {
		return err
	}
	serving, stop := context.WithCancel(ctx)
	defer stop()
	server := r.command(serving, "serve", "--config", "server.yaml", "--listen", address)
	if err := server.Start(); err != nil {
		return err
	}
	for err = post(ctx, address); err != nil && ctx.Err() == nil; err = post(ctx, address) {
		time.Sleep(100 * time.Millisecond)
	}
	stop()
	_ = server.Wait() // reports the interruption
	return err
}

func post(ctx context.Context, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address+"/api/documents?source=shop", strings.NewReader(pushed))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + adminToken}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if answer, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
		return fmt.Errorf("pushing: %s", answer)
	}
	return nil
}
