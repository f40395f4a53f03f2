package textx

import (
	"fmt"
	"strconv"
)

// Plural counts a noun whose plural ends in s.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Roughly writes a large count in a few characters.
func Roughly(n int64) string {
	switch {
	case n < 10_000:
		return strconv.FormatInt(n, 10)
	case n < 999_950:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	case n < 999_950_000:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	}
	return fmt.Sprintf("%.1fB", float64(n)/1e9)
}

// Size writes a number of bytes in decimal units.
func Size(bytes int64) string {
	switch {
	case bytes < 1e6:
		return fmt.Sprintf("%.1f KB", float64(bytes)/1e3)
	case bytes < 1e9:
		return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
	}
	return fmt.Sprintf("%.2f GB", float64(bytes)/1e9)
}

// Dollars writes an amount to the cent, and a smaller one so that it does not pass for nothing.
func Dollars(usd float64) string {
	if usd > 0 && usd < 0.005 {
		return "<$0.01"
	}
	return fmt.Sprintf("$%.2f", usd)
}

// Lasting writes milliseconds as finely as a person cares to know.
func Lasting(ms int64) string {
	const minute, hour = 60_000, 3_600_000
	switch {
	case ms < 1000:
		return fmt.Sprintf("%dms", ms)
	case ms < minute:
		return fmt.Sprintf("%.1fs", float64(ms)/1000)
	case ms < hour:
		return fmt.Sprintf("%dm%02ds", ms/minute, ms%minute/1000)
	}
	return fmt.Sprintf("%dh%02dm", ms/hour, ms%hour/minute)
}

// Counted is Plural, or nothing for none.
func Counted(n int64, noun string) string {
	if n == 0 {
		return ""
	}
	return Plural(int(n), noun)
}
