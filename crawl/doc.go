// Package crawl brings a source's pages into an index. [Run] takes each URL through five steps:
//
//  1. Admit. Start URLs, sitemap entries, links and redirect targets pass one function, which applies scope and
//     identity and queues each URL once (admit.go). The queue is on disk, and each host takes from it at its own pace
//     (host.go). The rules, the limits and what earlier runs learned decide whether a request is needed (screen.go).
//  2. Fetch. Go's HTTP client fetches every document, whether or not it needs JavaScript.
//  3. Render. If a script could change the page, Chrome is handed that response and runs it until it has settled.
//  4. Extract. One tree becomes text, fields and links, by the same code for rendered and plain pages.
//  5. Commit. The result becomes an outcome, or another attempt (settle.go). One writer stores document, index entry,
//     new links and outcome together, in batches (commit.go). Removals and replacements wait for the run's end.
//
// Steps 2 to 4 are package visit, which runs on a pool of workers and never touches the database. One goroutine takes
// every decision (coordinator.go), so the crawl's state needs no locks.
package crawl
