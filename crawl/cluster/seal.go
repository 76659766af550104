package cluster

import (
	"bytes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/crypto/chacha20poly1305"
)

const (
	// Whoever can listen to NATS can test guesses at the key. These slow that down.
	shortestKey  = 32
	leastVariety = 20
	keyRounds    = 100_000
	// sealOverhead is what sealing adds to a message.
	sealOverhead = chacha20poly1305.NonceSizeX + chacha20poly1305.Overhead
)

// ErrKey means that the key is missing, or easy to guess.
var ErrKey = fmt.Errorf("working over NATS needs a random RENDEX_KEY of %d characters or more, the same for the coordinator "+
	"and every worker: make one with `openssl rand -hex 32`", shortestKey)

var errNotSealed = errors.New("a message was not sealed with this key")

// sealer encrypts and authenticates messages. Its nonces are long enough to be random for any number of them.
type sealer struct {
	aead cipher.AEAD
	// group is the same for all who have the same key and version, and tells nothing of the key.
	group string
}

func newSealer(secret, version string) (sealer, error) {
	if secret = strings.TrimSpace(secret); len(secret) < shortestKey || variety(secret) < leastVariety {
		return sealer{}, ErrKey
	}
	const groupBytes = 8
	master, err := pbkdf2.Key(sha256.New, secret, []byte("Rendex cluster"), keyRounds, sha256.Size)
	if err != nil {
		return sealer{}, err
	}
	derived, err := hkdf.Expand(sha256.New, master, version, chacha20poly1305.KeySize+groupBytes)
	if err != nil {
		return sealer{}, err
	}
	aead, err := chacha20poly1305.NewX(derived[:chacha20poly1305.KeySize])
	return sealer{aead: aead, group: hex.EncodeToString(derived[chacha20poly1305.KeySize:])}, err
}

// variety counts the different pairs of steps from one character to the next. A random text has nearly as many as it has
// characters. One that repeats itself or counts up, as 123412341234 and abcdefgh do, has few.
func variety(text string) int {
	steps := map[[2]byte]bool{}
	for i := 2; i < len(text); i++ {
		steps[[2]byte{text[i-1] - text[i-2], text[i] - text[i-1]}] = true
	}
	return len(steps)
}

// seal returns a message that can be opened only for the same purpose, such as its subject.
func (s sealer) seal(purpose string, plain []byte) []byte {
	nonce := make([]byte, chacha20poly1305.NonceSizeX, len(plain)+sealOverhead)
	rand.Read(nonce)
	return s.aead.Seal(nonce, nonce, plain, []byte(purpose))
}

func (s sealer) open(purpose string, sealed []byte) ([]byte, error) {
	if len(sealed) < sealOverhead {
		return nil, errNotSealed
	}
	plain, err := s.aead.Open(nil, sealed[:chacha20poly1305.NonceSizeX], sealed[chacha20poly1305.NonceSizeX:], []byte(purpose))
	if err != nil {
		return nil, errNotSealed
	}
	return plain, nil
}

// sealValue is for the small messages of this package, which always encode.
func (s sealer) sealValue(purpose string, value any) []byte {
	plain, _ := encode(value)
	return s.seal(purpose, plain)
}

func (s sealer) openValue(purpose string, sealed []byte, value any) error {
	plain, err := s.open(purpose, sealed)
	if err != nil {
		return err
	}
	return decode(plain, value)
}

// gobMark begins a value in gob. No JSON does.
const gobMark = 0

// encode returns a value's JSON, or its gob if JSON would change it. That is so for bytes that are not UTF-8, which a
// cookie or robots.txt may hold, and for a date after the year 9999.
func encode(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err == nil && !bytes.Contains(out.Bytes(), []byte(`\ufffd`)) {
		return out.Bytes(), nil
	}
	out.Reset()
	out.WriteByte(gobMark)
	err := gob.NewEncoder(&out).Encode(value)
	return out.Bytes(), err
}

func decode(encoded []byte, value any) error {
	if rest, isGob := bytes.CutPrefix(encoded, []byte{gobMark}); isGob {
		return gob.NewDecoder(bytes.NewReader(rest)).Decode(value)
	}
	return json.Unmarshal(encoded, value)
}
