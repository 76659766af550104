//go:build !linux

package main

// adoptOrphans does nothing: other systems always have a process that collects them.
func adoptOrphans() (reap func()) { return func() {} }
