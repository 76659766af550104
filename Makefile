.PHONY: build

build:
	CGO_ENABLED=1 go build -tags sqlite_fts5 -o bin/rendex ./cmd/rendex
