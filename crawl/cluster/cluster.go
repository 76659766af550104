package cluster

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// replyTimeout is how long a reply is waited for, and handBackTimeout the same for a worker that is stopping.
const replyTimeout, handBackTimeout = 5 * time.Second, 2 * time.Second

// The protocol's other times, in beats of one second.
const (
	// progressBeats is how often a worker tells JetStream that it is still at its jobs, which are redelivered after
	// ackBeats without that.
	progressBeats, ackBeats = 2, 10
	// transferBeats is how long half a message is kept for the rest to come.
	transferBeats = 10
	// lostBeats is how many roll calls a worker may miss, and abandonBeats how many a coordinator may fail to make.
	lostBeats, abandonBeats = 6, 10
	// A ticket stays in the queue for at most ticketBeats. Another is sent after resendBeats if nobody has the job.
	ticketBeats, resendBeats = 60, 30
	// idleBeats is how long a worker keeps a browser that has nothing to do.
	idleBeats = 60
	// graceBeats is how long a worker that is told to stop goes on with its jobs. Docker allows ten seconds.
	graceBeats = 7
)

// Cluster is a connection to NATS. Any number of runs and workers can use it at once.
type Cluster struct {
	sealer
	conn *nats.Conn
	js   jetstream.JetStream
	// address names the servers, without credentials. name tells people which process this is.
	address, name, version string
	beat                   time.Duration

	// closed ends when the connection is given up for good.
	closed context.Context
	// complaint is the last error that the server sent, such as a lack of permission.
	complaint atomic.Pointer[error]
}

// Connect connects to NATS, and makes the queue if it is missing. The key is the secret that the coordinator and its
// workers share. A connection that breaks later is made again, however long that takes. The caller must Close it.
func Connect(ctx context.Context, opts Options, key string) (*Cluster, error) {
	return connect(ctx, opts, key, ownVersion(), time.Second)
}

func connect(ctx context.Context, opts Options, key, version string, beat time.Duration) (*Cluster, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	sealer, err := newSealer(key, version)
	if err != nil {
		return nil, err
	}
	host, _ := os.Hostname() // the process id is better than nothing
	c := &Cluster{sealer: sealer, name: fmt.Sprintf("%s/%d", host, os.Getpid()), version: version, beat: beat}
	servers, _ := opts.servers() // Validate has parsed them
	var urls, hosts []string
	for _, server := range servers {
		// The client would split a password at a comma, and quote its first part in the error.
		bare := url.URL{Scheme: server.Scheme, User: server.User, Host: server.Host}
		urls, hosts = append(urls, strings.ReplaceAll(bare.String(), ",", "%2C")), append(hosts, server.Host)
	}
	c.address = strings.Join(hosts, ", ")

	settings, err := opts.security()
	if err != nil {
		return nil, err
	}
	closed, giveUp := context.WithCancelCause(context.Background())
	c.closed = closed
	settings = append(settings,
		nats.Name("rendex "+c.name),
		nats.Timeout(replyTimeout), nats.PingInterval(replyTimeout),
		// A write that the server does not take holds up every other use of the connection, whatever its context.
		nats.FlusherTimeout(replyTimeout), nats.ReconnectOnFlusherError(),
		nats.MaxReconnects(-1), nats.ReconnectWait(beat/2), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectBufSize(-1), // whoever sends tries again, with what is current by then
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { c.complaint.Store(&err) }),
		nats.ClosedHandler(func(conn *nats.Conn) {
			giveUp(fmt.Errorf("the connection to NATS at %s has ended: %w", c.address, cmp.Or(conn.LastError(), nats.ErrConnectionClosed)))
		}))
	if c.conn, err = nats.Connect(strings.Join(urls, ","), settings...); err != nil {
		giveUp(nil)
		return nil, fmt.Errorf("cannot connect to NATS at %s: %w: %s", c.address, err, adviceFor(err))
	}
	if c.js, err = jetstream.New(c.conn); err == nil {
		_, err = c.openQueue(ctx)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func adviceFor(err error) string {
	switch text := strings.ToLower(err.Error()); {
	case errors.As(err, new(*fs.PathError)):
		return "correct the path"
	case strings.Contains(text, "authorization"), strings.Contains(text, "authentication"):
		return "give the right user and password in the URL, or set nats_credentials_file"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return "if a private CA issued its certificate, set nats_ca_file"
	case errors.Is(err, nats.ErrSecureConnWanted):
		return "turn TLS on in the server"
	case strings.Contains(text, "tls"), strings.Contains(text, "certificate"):
		return "check nats_ca_file, nats_cert_file and nats_key_file"
	}
	return "check the address, and that nats-server is running there"
}

// Close sends what is still buffered, and disconnects. Runs and workers must have ended.
func (c *Cluster) Close() {
	c.conn.Close()
	<-c.closed.Done()
}

func (c *Cluster) beats(n int) time.Duration { return time.Duration(n) * c.beat }

// lifetime returns a context that ends with parent, with cancel, or with the connection.
func (c *Cluster) lifetime(parent context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	stop := context.AfterFunc(c.closed, func() { cancel(context.Cause(c.closed)) })
	return ctx, func(cause error) {
		stop()
		cancel(cause)
	}
}

// everyBeat calls do once a beat, until ctx ends, and tells it whether NATS answers. A connection to a server that is
// frozen or cut off seems open for longer than a peer may be silent.
func (c *Cluster) everyBeat(ctx context.Context, do func(reachable bool)) {
	for sleep(ctx, c.beat) == nil {
		asking, cancel := context.WithTimeout(ctx, replyTimeout)
		reachable := c.conn.IsConnected() && c.conn.FlushWithContext(asking) == nil
		if cancel(); ctx.Err() == nil {
			do(reachable)
		}
	}
}

// sleep returns the cause if ctx ends first.
func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
