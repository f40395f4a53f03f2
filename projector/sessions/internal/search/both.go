package search

// both calls two functions at once, and returns when both have. If either panics,
// so does both, where its caller can recover. Under an errgroup, a panic would end the server.
func both(one, other func()) {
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
