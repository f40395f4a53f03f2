package envelope

import "testing"

func TestWhichCopyWins(t *testing.T) {
	// From the weakest copy to the strongest.
	rows := []struct {
		version Version
		rank    int64
	}{
		{Version{Partial: true}, 0},
		{Version{Partial: true, Revision: maxRevision}, 1<<30 - 1},
		{Version{}, 1 << 30},
		{Version{Revision: 1}, 1<<30 + 1},
		{Version{Revision: maxRevision}, 1<<31 - 1},
	}
	for i, row := range rows {
		if got := row.version.Rank(); got != row.rank {
			t.Errorf("%+v has rank %d, want %d", row.version, got, row.rank)
		}
		for j, other := range rows {
			if got := row.version.Supersedes(other.version); got != (i > j) {
				t.Errorf("%+v.Supersedes(%+v) = %v", row.version, other.version, got)
			}
		}
	}
}

func TestTheOriginalWinsAmongFullCopies(t *testing.T) {
	weakestFirst := []Version{{Partial: true}, {Partial: true, Revision: maxRevision}, {Revision: maxRevision}, {Revision: 1}, {}}
	for i, stronger := range weakestFirst[1:] {
		if weaker := weakestFirst[i]; stronger.RankOriginalFirst() <= weaker.RankOriginalFirst() {
			t.Errorf("%+v does not rank above %+v", stronger, weaker)
		}
	}
}
