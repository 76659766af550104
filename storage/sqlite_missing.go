//go:build !(cgo && (sqlite_fts5 || fts5))

package storage

// A build without the tag or without a C compiler still compiles, so that it can say what it lacks.
const hasFTS5 = false

func resultCode(error) int { return 0 }
