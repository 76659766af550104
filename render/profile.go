package render

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const profilePattern = "rendex-chrome-*"

// profile is Chrome's temporary directory. Its owner holds a lock inside it, so that one left by a killed process can
// be told from one in use.
type profile struct {
	dir  string
	lock *flock.Flock
}

func profileLock(dir string) *flock.Flock {
	return flock.New(filepath.Join(dir, "rendex.lock"))
}

func newProfile() (*profile, error) {
	removeAbandonedProfiles()
	dir, err := os.MkdirTemp("", profilePattern)
	if err != nil {
		return nil, fmt.Errorf("creating Chrome's profile (set TMPDIR to a writable folder): %w", err)
	}
	p := &profile{dir: dir, lock: profileLock(dir)}
	if err := p.lock.Lock(); err != nil {
		p.remove()
		return nil, fmt.Errorf("locking Chrome's profile: %w", err)
	}
	return p, nil
}

// remove deletes the profile. What it cannot delete, the next start does.
func (p *profile) remove() {
	_ = p.lock.Unlock()
	_ = os.RemoveAll(p.dir)
}

func removeAbandonedProfiles() {
	dirs, _ := filepath.Glob(filepath.Join(os.TempDir(), profilePattern))
	for _, dir := range dirs {
		// A new directory may be one whose owner is about to lock it.
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() || time.Since(info.ModTime()) < 5*time.Second {
			continue
		}
		abandoned := &profile{dir: dir, lock: profileLock(dir)}
		if free, _ := abandoned.lock.TryLock(); free {
			abandoned.remove()
		}
	}
}
