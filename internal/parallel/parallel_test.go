package parallel

import "testing"

func TestBothWaitsAndPassesOnAPanic(t *testing.T) {
	for faulty := range 2 {
		var finished bool
		meet := make(chan bool)
		sides := [2]func(){func() { meet <- true; panic("broken") }, func() { finished = <-meet }}
		func() {
			defer func() {
				if cause := recover(); cause != "broken" || !finished {
					t.Errorf("side %d panics: recovered %v, and the other has finished: %v", faulty, cause, finished)
				}
			}()
			Both(sides[faulty], sides[1-faulty])
		}()
	}
}
