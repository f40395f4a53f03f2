// Package parallel spreads work that needs only the processor over all cores.
package parallel

import (
	"runtime"
	"sync"
)

// share is the fewest items that are worth a goroutine.
const share = 64

// Each calls do for every index below n, and returns when all calls have.
func Each(n int, do func(i int)) {
	workers := max(min(runtime.GOMAXPROCS(0), n/share), 1)
	run := func(w int) {
		for i := n * w / workers; i < n*(w+1)/workers; i++ {
			do(i)
		}
	}
	var others sync.WaitGroup
	for w := 1; w < workers; w++ {
		others.Go(func() { run(w) })
	}
	run(0)
	others.Wait()
}

// Both calls two functions at once, and returns when both have. If either panics,
// so does Both, where its caller can recover.
func Both(one, other func()) {
	cause := make(chan any)
	go func() {
		defer func() { cause <- recover() }()
		other()
	}()
	defer func() {
		if c := <-cause; c != nil {
			panic(c)
		}
	}()
	one()
}
