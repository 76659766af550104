package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/rendex/rendex/storage"
)

// The variables that take the place of the files with the server's secrets.
const (
	AdminTokenVariable  = "RENDEX_ADMIN_TOKEN"
	tokenSecretVariable = "RENDEX_TOKEN_SECRET"
)

const adminTokenFile = "admin-token"

const (
	// clockSkew is how far ahead the clock of a token's issuer may be. Some libraries put the present in nbf.
	clockSkew = time.Minute
	// latestExpiry, in Unix seconds, is in the year 5138. Any time in milliseconds is beyond it.
	latestExpiry = 1e11
)

// Keys are the server's secrets.
type Keys struct {
	// Admin is the token that may do everything.
	Admin string
	// Secret signs users' tokens.
	Secret string
}

// LoadKeys takes each secret from its variable, or else from its file, which it makes if need be.
func LoadKeys() (keys Keys, err error) {
	if keys.Admin, err = AdminToken(); err == nil {
		keys.Secret, err = TokenSecret()
	}
	return keys, err
}

// AdminToken returns [Keys.Admin], as [LoadKeys] does.
func AdminToken() (string, error) { return loadSecret(AdminTokenVariable, adminTokenFile, 16) }

// HasAdminTokenFile tells whether an admin token has been generated.
func HasAdminTokenFile() bool {
	_, err := storage.ReadKeyFile(adminTokenFile, false)
	return err == nil
}

// TokenSecret returns [Keys.Secret], as [LoadKeys] does. RFC 7518 gives its least length.
func TokenSecret() (string, error) {
	return loadSecret(tokenSecretVariable, "token-secret", sha256.Size)
}

func loadSecret(variable, file string, shortest int) (secret string, err error) {
	place := variable
	if secret = strings.TrimSpace(os.Getenv(variable)); secret == "" {
		if secret, err = storage.ReadKeyFile(file, true); err != nil {
			return "", fmt.Errorf("the file %s cannot be read or made (%w): set %s", file, err, variable)
		}
		place, secret = "the file "+file, string(withoutBOM([]byte(secret)))
	}
	if len(secret) < shortest || strings.ContainsFunc(secret, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf("%s must hold at least %d ASCII characters and no space: `openssl rand -hex 32` makes such a secret",
			place, shortest)
	}
	return secret, nil
}

// claims are what a user's token says. The user is its subject.
type claims struct {
	jwt.RegisteredClaims
	Groups jwt.ClaimStrings `json:"groups,omitempty"`
}

// Issue returns a token with which a user may search until it expires.
func Issue(secret, user string, groups []string, expires time.Time) (string, error) {
	said := claims{jwt.RegisteredClaims{Subject: user, ExpiresAt: jwt.NewNumericDate(expires)}, groups}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, said).SignedString([]byte(secret))
}

// caller is who made a request. The zero value is anonymous.
type caller struct {
	admin  bool
	user   string
	groups []string
}

// identify reads an Authorization header. Schemes other than Bearer are taken to be for a proxy.
func (k Keys) identify(header string) (caller, error) {
	scheme, token, _ := strings.Cut(header, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return caller{}, nil
	}
	token = strings.TrimSpace(token)
	// The hashes hide the token's length from a stopwatch.
	given, admin := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(k.Admin))
	if subtle.ConstantTimeCompare(given[:], admin[:]) == 1 {
		return caller{admin: true}, nil
	}

	var said claims
	_, err := jwt.ParseWithClaims(token, &said, func(*jwt.Token) (any, error) { return []byte(k.Secret), nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}), jwt.WithExpirationRequired(), jwt.WithLeeway(clockSkew))
	var fault string
	switch {
	case errors.Is(err, jwt.ErrTokenExpired), err == nil && !said.ExpiresAt.After(time.Now()): // expiry has no leeway
		fault = "has expired: get a new one"
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		fault = "is not valid yet: check the clocks"
	case errors.Is(err, jwt.ErrTokenRequiredClaimMissing):
		fault = "has no exp: give it an expiry"
	case errors.Is(err, jwt.ErrTokenSignatureInvalid), errors.Is(err, jwt.ErrTokenUnverifiable):
		fault = "is not signed with HS256 and this server's secret"
	case err != nil:
		fault = "is neither the admin token nor a JWT with sub, exp and groups of the right types"
	case said.ExpiresAt.Unix() > latestExpiry:
		fault = "would never expire: give its exp in seconds, not milliseconds"
	case strings.TrimSpace(said.Subject) == "":
		fault = "has no sub: give it the user's name"
	default:
		return caller{user: said.Subject, groups: said.Groups}, nil
	}
	return caller{}, refuse(http.StatusUnauthorized, "the token %s", fault)
}
