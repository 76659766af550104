// Package render loads pages in a pool of Chrome tabs, waits until each has settled, and returns its content as one
// tree with Shadow DOM and frames flattened.
//
// Chrome never touches the network. Each tab talks to a proxy of its own (proxy.go), which answers from the
// [net/http.RoundTripper] given to [NewPool], so authentication, limits and address checks exist only there.
//
// A page has settled when nothing is pending that could change it. Two observers decide that together (settle.go):
//
//   - Go follows the page's requests through the DevTools protocol (requests.go), and remembers which of a site's
//     requests never end (endpoints.go), and what they say on every page (routine.go).
//   - An agent in every frame and worker (agent/*.js) follows timers, tasks and the asynchronous browser APIs. When
//     only timers are left, Go lets it move the clock ahead instead of sleeping.
//
// The agent then scrolls and clicks to reach lazy content, and flattens the document. The tree marks what markup
// cannot show with the attributes [ShadowAttr], [BlockAttr] and [FrameAttr].
package render
