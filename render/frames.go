package render

import (
	"encoding/json"
	"slices"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
)

// frame is a frame below the top one.
type frame struct {
	id, parent cdp.FrameID
	// url is empty until the frame has navigated.
	url string
	// failed marks a frame that shows an error in place of its document.
	failed bool
	// context is the realm of its present document, or zero.
	context runtime.ExecutionContextID
	origin  string
}

// frames follows a tab's frame tree. Parents come before their children.
type frames struct {
	mu         sync.Mutex
	main       cdp.FrameID
	mainOrigin string
	list       []frame
}

func (f *frames) setMain(id cdp.FrameID) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.main = id
}

func (f *frames) topOrigin() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.mainOrigin
}

// all returns the frames that scripts can run in.
func (f *frames) all() []frame {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(f.list), func(fr frame) bool { return fr.context == 0 || fr.failed })
}

func (f *frames) handle(event any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch e := event.(type) {
	case *page.EventFrameAttached:
		f.list = append(f.list, frame{id: e.FrameID, parent: e.ParentFrameID})
	case *page.EventFrameDetached:
		f.list = slices.DeleteFunc(f.list, func(fr frame) bool { return fr.id == e.FrameID })
	case *page.EventFrameNavigated:
		if e.Frame.ID == f.main {
			f.list = nil
		} else if fr := f.find(e.Frame.ID); fr != nil {
			fr.url, fr.failed = e.Frame.URL+e.Frame.URLFragment, e.Frame.UnreachableURL != ""
		}
	case *runtime.EventExecutionContextCreated:
		var about struct {
			FrameID   cdp.FrameID `json:"frameId"`
			IsDefault bool        `json:"isDefault"`
		}
		if json.Unmarshal(e.Context.AuxData, &about) != nil || !about.IsDefault {
			return
		}
		if about.FrameID == f.main {
			f.mainOrigin = e.Context.Origin
		} else if fr := f.find(about.FrameID); fr != nil {
			fr.context, fr.origin = e.Context.ID, e.Context.Origin
		}
	}
}

func (f *frames) find(id cdp.FrameID) *frame {
	if i := slices.IndexFunc(f.list, func(fr frame) bool { return fr.id == id }); i >= 0 {
		return &f.list[i]
	}
	return nil
}

// forget drops a realm that no longer exists.
func (f *frames) forget(context runtime.ExecutionContextID) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for i := range f.list {
		if f.list[i].context == context {
			f.list[i].context = 0
		}
	}
}
