version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - asasalint
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - fatcontext
    - gochecknoinits
    - gocritic
    - intrange
    - makezero
    - mirror
    - misspell
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - reassign
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign

  settings:
    nolintlint:
      require-explanation: true
      require-specific: true

    # Imports run one way, as docs/architecture.md draws them. A name is a prefix unless it ends in $, and the longer wins.
    depguard:
      rules:
        chromedp:
          files: ["!**/render/*.go", "!**/web/console/*_test.go"]
          deny:
            - {pkg: github.com/chromedp, desc: only render talks to Chrome}
        sql:
          files: ["!**/storage/*.go", "!$test"]
          deny:
            - {pkg: database/sql, desc: all SQL is in storage}
            - {pkg: github.com/mattn/go-sqlite3, desc: all SQL is in storage}
        nats:
          files: ["!**/crawl/cluster/*.go"]
          deny:
            - {pkg: github.com/nats-io, desc: only cluster talks to NATS}
        viper:
          files: ["!**/configs/*.go"]
          deny:
            - {pkg: github.com/spf13/viper, desc: only configs reads settings}
        xpath:
          files: ["!**/crawl/extract/selector/*.go", "!**/render/selector.go", "!$test"]
          deny:
            - {pkg: github.com/antchfx, desc: "use crawl/extract/selector, which mends the library and limits its work"}

        web:
          list-mode: lax
          files: ["**/cmd/internal/web/*.go", "!$test"]
          allow:
            - github.com/rendex/rendex/cmd/internal/
            - github.com/rendex/rendex/configs$
            - github.com/rendex/rendex/crawl$
            - github.com/rendex/rendex/crawl/dates$
            - github.com/rendex/rendex/crawl/extract/selector$
            - github.com/rendex/rendex/crawl/scope$
            - github.com/rendex/rendex/crawl/visit$
            - github.com/rendex/rendex/storage$
            - github.com/rendex/rendex/storage/search$
          deny: &others
            - {pkg: github.com/rendex/rendex, desc: imports run one way; see docs/architecture.md}
        scheduler:
          list-mode: lax
          files: ["**/cmd/internal/scheduler/*.go", "!$test"]
          allow:
            - github.com/rendex/rendex/configs$
            - github.com/rendex/rendex/crawl$
            - github.com/rendex/rendex/crawl/scope$
            - github.com/rendex/rendex/crawl/visit$
            - github.com/rendex/rendex/storage$
          deny: *others
        coveo:
          list-mode: lax
          files: ["**/configs/coveo/*.go", "!$test"]
          allow:
            - github.com/rendex/rendex/configs$
            - github.com/rendex/rendex/crawl
            - github.com/rendex/rendex/loginseq$
          deny: *others
        configs:
          list-mode: lax
          files: ["**/configs/*.go", "!$test"]
          allow:
            - github.com/rendex/rendex/crawl
            - github.com/rendex/rendex/loginseq$
            - github.com/rendex/rendex/storage/search$
          deny: *others
        cluster:
          list-mode: lax
          files: ["**/crawl/cluster/*.go", "!$test"]
          allow:
            - github.com/rendex/rendex/crawl$
            - github.com/rendex/rendex/crawl/fetch$
            - github.com/rendex/rendex/crawl/scope$
            - github.com/rendex/rendex/crawl/visit$
            - github.com/rendex/rendex/loginseq$
            - github.com/rendex/rendex/render$
          deny: *others
        crawl:
          list-mode: lax
          files: ["**/crawl/*.go", "!$test"]
          allow:
            - github.com/rendex/rendex/crawl/extract
            - github.com/rendex/rendex/crawl/fetch$
            - github.com/rendex/rendex/crawl/robots$
            - github.com/rendex/rendex/crawl/scope$
            - github.com/rendex/rendex/crawl/sitemap$
            - github.com/rendex/rendex/crawl/visit$
            - github.com/rendex/rendex/loginseq$
            - github.com/rendex/rendex/storage$
          deny: *others
        visit:
          list-mode: lax
          files: ["**/crawl/visit/*.go", "!$test"]
          allow:
            - github.com/rendex/rendex/crawl/extract
            - github.com/rendex/rendex/crawl/fetch$
            - github.com/rendex/rendex/crawl/robots$
            - github.com/rendex/rendex/crawl/scope$
            - github.com/rendex/rendex/crawl/sitemap$
            - github.com/rendex/rendex/loginseq$
            - github.com/rendex/rendex/render$
          deny: *others
        parts-of-a-visit:
          list-mode: lax
          files: ["**/crawl/{extract,extract/document,fetch,robots,sitemap}/*.go", "!$test"]
          allow:
            - github.com/rendex/rendex/crawl/dates$
            - github.com/rendex/rendex/crawl/extract/internal/plain$
            - github.com/rendex/rendex/crawl/extract/selector$
            - github.com/rendex/rendex/crawl/robots$
            - github.com/rendex/rendex/crawl/scope$
          deny: *others
        loginseq:
          list-mode: lax
          files: ["**/loginseq/*.go", "!$test"]
          allow:
            - github.com/rendex/rendex/crawl/extract/selector$
            - github.com/rendex/rendex/render$
          deny: *others
        storage:
          list-mode: lax
          files: ["**/storage/*.go", "**/storage/{index,search}/*.go", "!$test"]
          allow:
            - github.com/rendex/rendex/storage
          deny: *others
        # Every other package imports none of ours. So does a new one, until it has a rule above.
        leaves:
          list-mode: lax
          files:
            - "!$test"
            - "!**/{cmd/rendex,testdata/bench}/*.go"
            - "!**/cmd/internal/{scheduler,web}/*.go"
            - "!**/{configs,configs/coveo,loginseq,storage,storage/index,storage/search}/*.go"
            - "!**/{crawl,crawl/cluster,crawl/extract,crawl/extract/document,crawl/fetch,crawl/robots,crawl/sitemap,crawl/visit}/*.go"
          deny: *others

  exclusions:
    presets: [std-error-handling]
    rules:
      # Tests read what they need of a loopback server's answer, and the server ends with them.
      - {path: _test\.go, linters: [bodyclose]}
      # Tables of untidy input have untidy keys.
      - {path: _test\.go, linters: [gocritic], text: mapKey}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/rendex/rendex]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
