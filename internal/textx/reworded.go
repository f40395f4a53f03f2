package textx

// Reworded returns err with another message, such as one without its secrets.
func Reworded(err error, message string) error { return reworded{err, message} }

type reworded struct {
	cause   error
	message string
}

func (r reworded) Error() string { return r.message }
func (r reworded) Unwrap() error { return r.cause }
