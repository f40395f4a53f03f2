package projectortest_test

import (
	"testing"
)

func TestTheExample(t *testing.T) { testKinds(t) }
