package fetch

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"time"
)

// attemptDelay is the head start of one address over the next, as RFC 8305 recommends.
const attemptDelay = 250 * time.Millisecond

// guardedDialer dials the very addresses that the guard has checked, so no later DNS answer can change them.
type guardedDialer struct {
	guard   *guard
	dialer  Dialer
	timeout time.Duration
}

func (d guardedDialer) dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, d.timeout)
	defer cancel()
	addrs, err := d.guard.addresses(ctx, host)
	if err != nil {
		return nil, err
	}
	return d.race(ctx, network, addrs, port)
}

// race returns the first connection to any of addrs, so that one unreachable address does not use up the timeout.
func (d guardedDialer) race(ctx context.Context, network string, addrs []netip.Addr, port string) (net.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	type attempt struct {
		conn net.Conn
		err  error
	}
	var (
		attempts = make(chan attempt)
		running  int
		winner   net.Conn
		firstErr error
	)
	for running > 0 || len(addrs) > 0 {
		if len(addrs) > 0 {
			address := net.JoinHostPort(addrs[0].Unmap().String(), port)
			addrs, running = addrs[1:], running+1
			go func() {
				conn, err := d.dialer.DialContext(ctx, network, address)
				attempts <- attempt{conn, err}
			}()
		}
		select {
		case <-time.After(attemptDelay):
		case a := <-attempts:
			running--
			switch {
			case a.err != nil:
				firstErr = cmp.Or(firstErr, a.err)
			case winner != nil:
				_ = a.conn.Close()
			default:
				winner, addrs = a.conn, nil
				cancel()
			}
		}
	}
	if winner == nil {
		return nil, firstErr
	}
	return winner, nil
}
