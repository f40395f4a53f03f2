package httpx

import (
	"net/netip"
	"strings"
)

// IsLoopback reports whether a host, without its port, can only be this machine.
// It resolves no name, and the empty host, which means every interface, is not.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}
