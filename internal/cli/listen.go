package cli

import (
	"context"
	"fmt"
	"net"
	"net/netip"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/httpx"
)

// listenLocally listens at the address of --listen, or else at the usual one, or on any port of loopback.
func (a *app) listenLocally(cmd *cobra.Command, address, usual string) (net.Listener, error) {
	if address == "" {
		if listener, err := net.Listen("tcp", usual); err == nil {
			return listener, nil
		}
		address = "127.0.0.1:0"
	}
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, usageError(cmd, fmt.Errorf("--listen %q is not an address; write it like %s", address, usual))
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	if !httpx.IsLoopback(host) {
		a.note("warning: %s has no TLS, so anyone on the way to it can read the token and the ledger; an SSH tunnel is safer", address)
	}
	return listener, nil
}

// reachableAddress returns where this machine finds a listener.
func reachableAddress(listener net.Listener) netip.AddrPort {
	address := listener.Addr().(*net.TCPAddr).AddrPort()
	if address.Addr().IsUnspecified() {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), address.Port())
	}
	return netip.AddrPortFrom(address.Addr().Unmap(), address.Port())
}

// projectBeforeServing lets a long catching up show its progress here, and not as a request that hangs.
func (a *app) projectBeforeServing(ctx context.Context, h *openedHome) {
	if h.origin() == "" {
		return
	}
	progress, s := a.newProjecting(), a.syncer(h)
	s.Progress = progress.add
	err := s.Project(ctx)
	progress.end()
	if err != nil && ctx.Err() == nil {
		a.note("warning: %v", err)
	}
}
