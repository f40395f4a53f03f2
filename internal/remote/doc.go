// Package remote moves events to and from other machines. An Opener opens the
// sink or source that a URL names, a Forwarder sends the ledger to the sinks in
// the config, and a Consumer feeds a home from a stream.
package remote
