package document

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// maxPDFMemory bounds the memory in which one PDF is read. It holds a copy of the file too.
const maxPDFMemory = 512 << 20

// pdfEngine runs PDFium in WebAssembly, where it has no files and no network. Each PDF gets a new instance.
type pdfEngine struct {
	size int

	once  sync.Once
	err   error
	pool  pdfium.Pool
	cache wazero.CompilationCache

	// making is held while an instance is made, which takes next for its memory.
	making sync.Mutex
	next   *pdfMemory
}

// start takes seconds the first time on a machine. The compiled code is then kept in the user's cache folder.
func (e *pdfEngine) start() error {
	e.once.Do(func() {
		if folder, err := os.UserCacheDir(); err == nil {
			e.cache, err = wazero.NewCompilationCacheWithDir(filepath.Join(folder, "rendex"))
			if err == nil && e.compile(e.cache) == nil {
				return
			}
		}
		e.err = e.compile(nil) // the folder may be read-only, full or damaged
	})
	return e.err
}

func (e *pdfEngine) compile(cache wazero.CompilationCache) (err error) {
	const pageSize = 64 << 10
	allocator := experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return e.next })
	e.pool, err = webassembly.Init(webassembly.Config{
		Context:  experimental.WithMemoryAllocator(context.Background(), allocator),
		MaxTotal: e.size,
		FSConfig: wazero.NewFSConfig(), // with none, the whole disk is mounted
		Stdout:   io.Discard,
		Stderr:   io.Discard,
		RuntimeConfig: wazero.NewRuntimeConfig().
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithCompilationCache(cache).
			WithMemoryLimitPages(maxPDFMemory / pageSize).
			// This takes 2.5 times as long. Without it, a loop could not be ended, and would hold up Go's garbage collector.
			WithCloseOnContextDone(true),
	})
	return err
}

// pdfMemory is that of one instance. It is kept from Go's heap, where it would be copied as it grows, and would outlast
// its file by as long as the garbage collector likes.
type pdfMemory struct{ space []byte }

func (m *pdfMemory) Reallocate(size uint64) []byte {
	m.space = slices.Grow(m.space, int(size)-len(m.space))[:size]
	return m.space
}

// Free does nothing, as a call that is being ended may still use the space.
func (*pdfMemory) Free() {}

// explainTrap puts the error by which PDFium gives up into the user's terms.
func explainTrap(err error) error {
	if strings.Contains(err.Error(), "wasm error") {
		return fmt.Errorf("PDFium gave up, as it does at %d MB of memory", maxPDFMemory>>20)
	}
	return err
}

// with calls use with an instance, whose calls fail once ctx is done. What use keeps must not point into its memory.
func (e *pdfEngine) with(ctx context.Context, use func(pdfium.Pdfium) error) error {
	space, release := reserve(maxPDFMemory)
	defer release()
	e.making.Lock()
	e.next = &pdfMemory{space}
	instance, err := e.pool.GetInstanceWithContext(ctx)
	e.next = nil
	e.making.Unlock()
	if err != nil {
		return err
	}
	// All that the instance holds goes with its memory, so nothing in it needs closing.
	kill := sync.OnceFunc(func() { _ = instance.Kill() })
	defer kill()
	defer context.AfterFunc(ctx, kill)()
	return use(instance)
}

func (e *pdfEngine) close() {
	if e.pool != nil {
		_ = e.pool.Close()
	}
	if e.cache != nil {
		_ = e.cache.Close(context.Background())
	}
}
