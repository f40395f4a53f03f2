//go:build !linux

package testenv

import (
	"net"
	"testing"
)

// ReserveAddress returns a loopback address that is free now. Only Linux can keep it so.
func ReserveAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}
