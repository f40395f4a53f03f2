package secrets

import "strings"

// cueEndings are the last four letters of the words that cue knows. A "_" is the
// start of the word, and a "~" is anything.
const cueEndings = "word ords sswd rase pass ~pwd ~_pw code ~pin mber oken ~key cret arer asic ~_by " +
	"wort zahl sena enia lave asse ~mdp enha " +
	"ogin gins ogon ~_in ount user name reds ials dmin ator root " +
	"gang dung tzer aten ceso ario enta onta ales mpte teur ants esso iais"

// letterTriples is a set of runs of three letters, in any case.
type letterTriples [32 * 32]uint32

func (t *letterTriples) add(a, b, c byte) { t[int(b&31)<<5|int(c&31)] |= 1 << (a & 31) }

func (t *letterTriples) has(a, b, c byte) bool { return t[int(b&31)<<5|int(c&31)]>>(a&31)&1 != 0 }

// cueTails and cueHeads hold the last and the first three letters of cueEndings.
// They are a cheap filter that rejects most words.
var cueTails, cueHeads letterTriples

func init() {
	for e := range strings.SplitSeq(cueEndings, " ") {
		cueTails.add(e[1], e[2], e[3])
		cueHeads.add(e[0], e[1], e[2])
	}
}

// mayBeCue reports whether the word w, which follows the byte before, ends like one
// that cue knows.
func mayBeCue(w string, before byte) bool {
	if w[len(w)-1] == '.' {
		w = w[:len(w)-1]
	}
	switch n := len(w); n {
	case 0:
		return false
	case 1:
		return before >= 0x80 // the end of contraseña
	case 2:
		return cueTails.has('_', w[0], w[1])
	default:
		if !cueTails.has(w[n-3], w[n-2], w[n-1]) {
			return false
		}
		return cueHeads.has('~', w[n-3], w[n-2]) || n > 3 && cueHeads.has(w[n-4], w[n-3], w[n-2])
	}
}
