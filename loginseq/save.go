package loginseq

import (
	"bytes"
	"encoding/gob"
	"errors"
	"maps"

	"github.com/rendex/rendex/render"
)

// savedVersion is the first byte of an encoded [Saved]. The rest is gob, which keeps cookie values that are not UTF-8.
// It finds fields by name, so renaming one in any of the types needs a new version.
const savedVersion = 1

// Memory is what the login carries from one run to the next, beside cookies and web storage.
type Memory struct {
	// LastCodeStep is the time step of the last one-time code that was typed.
	LastCodeStep int64
	// SignedIn is set once a login has been made or imported.
	SignedIn bool
	// Evidence is that of the last login with a password.
	Evidence Evidence
	// GoodURL is a page that can be read while signed in, and not otherwise. Until one is known, LikelyURL is a page
	// that was read and may be such.
	GoodURL, LikelyURL string
}

// Memory returns what was last set or restored.
func (s *Session) Memory() Memory {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.memory
}

// setMemory replaces the session's Memory.
func (s *Session) setMemory(m Memory) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.memory = m
}

// Owner is whose login a session holds. It is zero for an anonymous visitor.
type Owner struct {
	Username, HTTPUsername, LoginURL string
}

// Saved is a session between runs. The zero value is an empty one.
type Saved struct {
	// State and Memory are as Owner's last run left them.
	Owner  Owner
	State  render.Snapshot
	Memory Memory
	// Configured holds the values of the cookies that the settings gave that run.
	Configured map[render.CookieKey]string
	// Imported is what any other owner begins with.
	Imported render.Snapshot
}

// Encode returns the bytes that [DecodeSaved] reads. They hold secrets in clear.
func (v *Saved) Encode() ([]byte, error) {
	buffer := bytes.NewBuffer([]byte{savedVersion})
	err := gob.NewEncoder(buffer).Encode(v)
	return buffer.Bytes(), err
}

// DecodeSaved reads what [Saved.Encode] wrote.
func DecodeSaved(data []byte) (*Saved, error) {
	body, known := bytes.CutPrefix(data, []byte{savedVersion})
	v := &Saved{}
	if !known || gob.NewDecoder(bytes.NewReader(body)).Decode(v) != nil {
		return nil, errors.New("the cookies were saved by another version of Rendex")
	}
	return v, nil
}

// Restore gives a session that has made no request what is saved for its owner, and makes v that owner's.
//
// The cookies that the session already holds are the configured ones. A saved cookie replaces one of them, since a
// server may have rotated it, unless the setting has changed since.
func (v *Saved) Restore(s *Session, owner Owner) {
	if v.Owner != owner {
		*v = Saved{Owner: owner, State: v.Imported, Imported: v.Imported}
		v.Memory.SignedIn = len(v.Imported.Cookies)+len(v.Imported.Storage) > 0
	}
	configured := map[render.CookieKey]string{}
	s.change(func(next *render.Snapshot) {
		for key, cookie := range next.Cookies {
			configured[key] = cookie.Value
		}
		for key, cookie := range v.State.Cookies {
			if configured[key] == v.Configured[key] {
				next.Cookies[key] = cookie
			}
		}
		maps.Copy(next.Storage, v.State.Storage)
	})
	s.setMemory(v.Memory)
	v.Configured, v.State = configured, *s.Snapshot()
}

// Update takes in the present state of the session that v restored, and tells whether that had changed.
func (v *Saved) Update(s *Session) bool {
	state, memory := s.Snapshot(), s.Memory()
	same := memory == v.Memory && maps.Equal(state.Cookies, v.State.Cookies) &&
		maps.EqualFunc(state.Storage, v.State.Storage, render.WebStorage.Equal)
	v.State, v.Memory = *state, memory
	return !same
}

// Import adds cookies and web storage that serve whoever runs next.
func (v *Saved) Import(more render.Snapshot) {
	v.Memory.SignedIn = true
	for _, state := range []*render.Snapshot{&v.State, &v.Imported} {
		s := NewSession()
		s.change(func(next *render.Snapshot) {
			for _, from := range []render.Snapshot{*state, more} {
				maps.Copy(next.Cookies, from.Cookies)
				maps.Copy(next.Storage, from.Storage)
			}
		})
		*state = *s.Snapshot()
	}
}
