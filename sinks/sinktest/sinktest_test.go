package sinktest_test

import (
	"testing"
)

func TestTheExample(t *testing.T) { testLedger(t) }
