//go:build sqlite_fts5 || fts5

package storage

const hasFTS5 = true
