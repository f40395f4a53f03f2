package sessions

import (
	"errors"
	"reflect"
	"strconv"
	"testing"
	"time"

	"github.com/hookledger/hookledger/projector"
)

// fill gives every exported field a value of its own.
func fill(v reflect.Value, n *int64) {
	*n++
	switch {
	case !v.CanSet():
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(fromMillis(*n)))
	case v.CanInt():
		v.SetInt(-*n)
	case v.CanUint():
		v.SetUint(^uint64(*n))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String:
		v.SetString(strconv.FormatInt(*n, 10))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), n)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0), n)
		fill(v.Index(1), n)
	default:
		for i := range v.NumField() {
			fill(v.Field(i), n)
		}
	}
}

func TestEveryFieldOfTheStateIsStored(t *testing.T) {
	var want, got state
	fill(reflect.ValueOf(&want).Elem(), new(int64))
	data := string(encode(nil, &want))
	if err := decode(data, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
	for size := range data {
		if err := decode(data[:size], new(state)); !errors.Is(err, projector.ErrCorrupt) {
			t.Fatalf("cut off at %d: %v", size, err)
		}
	}
}
