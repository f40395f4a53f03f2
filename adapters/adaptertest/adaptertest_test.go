package adaptertest_test

import (
	"testing"
)

func TestTheExample(t *testing.T) { testAcme(t) }
