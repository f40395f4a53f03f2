// Package ahp gives the ledger's sessions to programs that speak the Agent Host
// Protocol: as a file ([Export]), or live over WebSocket ([Host]).
//
// A host keeps no text of a recorded chat. It reads each snapshot from the session
// index, remembers hashes of what it has sent, and sends the difference when the
// ledger changes. So there is no buffer to replay from, and none that a purge misses.
package ahp
