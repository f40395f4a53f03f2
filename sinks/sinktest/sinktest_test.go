package sinktest_test

import (
	"testing"
)

func TestTheExample(t *testing.T) { testFile(t) }
