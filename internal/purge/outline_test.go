package purge

import (
	"fmt"
	"testing"
)

func TestAnOutlineCannotConfirmAPIN(t *testing.T) {
	fitting := 0
	for pin := range 10_000 {
		if shapeOf(fmt.Sprintf("door code %04d", pin)) == shapeOf("door code 7781") {
			fitting++
		}
	}
	if fitting < 500 {
		t.Errorf("only %d of 10,000 PINs fit", fitting)
	}
}
