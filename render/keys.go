package render

import (
	"strings"
	"unicode/utf8"

	"github.com/chromedp/chromedp/kb"
)

// IsKey tells whether name is a character, or a key's name as in KeyboardEvent.key or KeyboardEvent.code.
func IsKey(name string) bool {
	_, known := keyNamed(name)
	return known
}

// keyNamed returns the character that chromedp encodes the key as.
func keyNamed(name string) (rune, bool) {
	if r, size := utf8.DecodeRuneInString(name); size == len(name) {
		return r, size > 0
	}
	// Several characters share a key, and the lowest is the plain one.
	found, known := rune(0), false
	for r, key := range kb.Keys {
		if (strings.EqualFold(key.Key, name) || (strings.EqualFold(key.Code, name) && !key.Shift)) && (!known || r < found) {
			found, known = r, true
		}
	}
	return found, known
}
