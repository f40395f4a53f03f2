//go:build slow

package testenv

func init() { slowTests = true }
