# Go leaves testdata out of ./..., and the benchmark builds on Linux only.
LINTED := ./... ./testdata/formats $(if $(filter Linux,$(shell uname)),./testdata/bench)
export CGO_ENABLED := 1

# The URL reaches the shell through the environment, and make does not expand it, so it may hold any character.
unexport URL
demo: export DEMO_URL := $(value URL)

FUZZTIME ?= 1m

.PHONY: bench build demo dist fuzz test lint

build:
	go build -o bin/rendex ./cmd/rendex

demo:
	@bash .ci/setup compiler chrome
	@$(MAKE) --no-print-directory build
	@bin/rendex demo $${DEMO_URL:+-- "$$DEMO_URL"}

# The archive is for this machine's system and processor, since SQLite is compiled by cgo.
dist: NAME = rendex-$(shell go env GOOS)-$(shell go env GOARCH)
dist:
	@bash .ci/setup compiler
	rm -rf dist
	mkdir -p dist/$(NAME)/completions dist/$(NAME)/configs dist/$(NAME)/cmd/internal/web
	go build -buildvcs=auto -trimpath -ldflags=-s -o dist/$(NAME)/rendex ./cmd/rendex
	dist/$(NAME)/rendex completion bash > dist/$(NAME)/completions/rendex.bash
	dist/$(NAME)/rendex completion zsh > dist/$(NAME)/completions/_rendex
	dist/$(NAME)/rendex completion fish > dist/$(NAME)/completions/rendex.fish
	cp -R README.md CHANGELOG.md docs dist/$(NAME)
	cp -R configs/examples dist/$(NAME)/configs
	cp cmd/internal/web/openapi.yaml dist/$(NAME)/cmd/internal/web
	chmod -R u=rwX,go=rX dist/$(NAME)
	tar -C dist --owner=0 --group=0 --numeric-owner -czf dist/$(NAME).tar.gz $(NAME)
	rm -r dist/$(NAME)

# The longest package is named first, so that the others run beside it.
test:
	@bash .ci/setup compiler chrome desktop apache dokuwiki converters nats curl
	go test ./render ./...

# Go fuzzes one target at a time. An input that fails is written to the package's testdata/fuzz, where make test runs it.
fuzz:
	@bash .ci/setup compiler
	@grep -ro --include='*_test.go' '^func Fuzz[A-Za-z]*' . | sort | while IFS=': ' read -r file _ target; do \
		echo "$$target in $${file%/*}"; \
		go test "$${file%/*}" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s || exit; \
	done

# ARGS go to testdata/bench: see docs/performance.md.
bench:
	@bash .ci/setup compiler chrome manual bench
	@$(MAKE) --no-print-directory build
	cd testdata/bench && node build.mjs
	go run ./testdata/bench $(ARGS)

lint:
	@bash .ci/setup compiler golangci eslint
	go vet $(LINTED)
	bin/golangci-lint run $(LINTED)
	.ci/eslint/node_modules/.bin/eslint --config .ci/eslint/config.mjs --max-warnings 0 .
