// Package procgroup starts a program so that all that it starts can be ended with
// it, and ends by itself if this process is killed.
//
// On Windows that holds for every descendant. Elsewhere one that leaves the process
// group is found only if it still has MarkVariable in its environment.
package procgroup

import "time"

// Grace is how long a program has to exit once it is told to.
const Grace = 3 * time.Second

// MarkVariable is set for the programs of a group, to a value that no other group has.
const MarkVariable = "HOOKLEDGER_GROUP"

// A Reach says which descendants end with a group.
type Reach int

const (
	// Attached spares a daemon, which the user's other programs may have come to share.
	Attached Reach = iota
	// Detached also takes those that have left the process group.
	Detached
)
