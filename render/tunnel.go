package render

import (
	"bufio"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	tlsHandshakeRecord = 0x16
	// tunnelIdleTimeout closes a tunnel that Chrome opened in advance and never used.
	tunnelIdleTimeout = time.Minute
)

// tunnels is a listener whose connections are the insides of CONNECT requests: HTTPS, and WebSockets of either kind.
type tunnels struct {
	tls    *tls.Config
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func newTunnels(id *identity) *tunnels {
	return &tunnels{
		tls:    &tls.Config{Certificates: []tls.Certificate{id.certificate}, NextProtos: []string{"h2", "http/1.1"}, MinVersion: tls.VersionTLS12},
		conns:  make(chan net.Conn),
		closed: make(chan struct{}),
	}
}

// open accepts a CONNECT request and hands the connection on.
func (t *tunnels) open(w http.ResponseWriter) {
	raw, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	reader := bufio.NewReader(raw)
	_ = raw.SetDeadline(time.Now().Add(tunnelIdleTimeout))
	_, _ = io.WriteString(raw, "HTTP/1.1 200 OK\r\n\r\n")
	first, err := reader.Peek(1)
	if err != nil {
		_ = raw.Close()
		return
	}
	_ = raw.SetDeadline(time.Time{})
	var conn net.Conn = &peekedConn{Conn: raw, reader: reader}
	if first[0] == tlsHandshakeRecord {
		conn = tls.Server(conn, t.tls)
	}
	select {
	case t.conns <- conn:
	case <-t.closed:
		_ = raw.Close()
	}
}

func (t *tunnels) Accept() (net.Conn, error) {
	select {
	case conn := <-t.conns:
		return conn, nil
	case <-t.closed:
		return nil, net.ErrClosed
	}
}

func (t *tunnels) Close() error {
	t.once.Do(func() { close(t.closed) })
	return nil
}

func (t *tunnels) Addr() net.Addr { return &net.TCPAddr{} }

type peekedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c *peekedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }
