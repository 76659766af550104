package render

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"time"
)

// identity is the certificate with which the proxies answer Chrome for every HTTPS host. It lives only in memory, and
// only the pool's browser is told to accept it. The real server's certificate is checked by the transport.
type identity struct {
	certificate tls.Certificate
	// spki is the hash of the public key, in the form that Chrome's flag takes.
	spki string
}

func newIdentity() (*identity, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, fmt.Errorf("making the proxy's key: %w", err)
	}
	template := &x509.Certificate{DNSNames: []string{proxyHost}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, fmt.Errorf("making the proxy's certificate: %w", err)
	}
	public, err := x509.MarshalPKIXPublicKey(key.Public())
	if err != nil {
		return nil, fmt.Errorf("encoding the proxy's key: %w", err)
	}
	hash := sha256.Sum256(public)
	return &identity{
		certificate: tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key},
		spki:        base64.StdEncoding.EncodeToString(hash[:]),
	}, nil
}
