package projector

import (
	"fmt"

	"github.com/cespare/xxhash/v2"
)

// version returns what a projector's database must say to be of use.
func (r *Runner) version(of Projector) int {
	if r.SourceVersion == "" {
		return of.Version()
	}
	return int(xxhash.Sum64String(fmt.Sprint(of.Version(), " ", r.SourceVersion)) >> 33)
}
