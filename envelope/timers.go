package envelope

import (
	"slices"
	"strings"
)

// TimerNames returns the platforms and sources, in lower case, that mean that no person started a run.
func TimerNames() []string {
	return []string{"cron", "heartbeat", "schedule", "scheduled", "timer", "webhook", "memory", "overflow"}
}

// IsTimer reports whether a platform or a source is one of TimerNames, in any letter case.
func IsTimer(name string) bool { return slices.Contains(TimerNames(), strings.ToLower(name)) }
