package terms

import (
	"slices"
	"strings"
)

// baseForm returns the dictionary form of an English word whose inflection the
// stemmer gets wrong, and any other word as it is.
func baseForm(word string) string {
	if len(word) > len("overwritten") { // the longest
		return word
	}
	i, found := slices.BinarySearchFunc(irregular[:], word, func(pair [2]string, word string) int {
		return strings.Compare(pair[0], word)
	})
	if found {
		return irregular[i][1]
	}
	return word
}

// irregular is sorted. It leaves out forms that are more often another word,
// such as "left", "bit" and "bound".
var irregular = [...][2]string{
	{"added", "add"}, {"adding", "add"}, {"aliased", "alias"}, {"aliases", "alias"}, {"aliasing", "alias"},
	{"analyses", "analysis"}, {"arisen", "arise"}, {"arose", "arise"}, {"ate", "eat"}, {"awoke", "awake"},
	{"awoken", "awake"}, {"beaten", "beat"}, {"became", "become"}, {"began", "begin"}, {"begun", "begin"},
	{"bent", "bend"}, {"bitten", "bite"}, {"bled", "bleed"}, {"blew", "blow"}, {"blown", "blow"}, {"bought", "buy"},
	{"bred", "breed"}, {"broke", "break"}, {"broken", "break"}, {"brought", "bring"}, {"built", "build"},
	{"burnt", "burn"}, {"came", "come"}, {"caught", "catch"}, {"children", "child"}, {"chose", "choose"},
	{"chosen", "choose"}, {"crept", "creep"}, {"criteria", "criterion"}, {"dealt", "deal"}, {"drank", "drink"},
	{"drawn", "draw"}, {"dreamt", "dream"}, {"drew", "draw"}, {"driven", "drive"}, {"drove", "drive"},
	{"drunk", "drink"}, {"dug", "dig"}, {"eaten", "eat"}, {"fallen", "fall"}, {"fed", "feed"}, {"feet", "foot"},
	{"fell", "fall"}, {"felt", "feel"}, {"fled", "flee"}, {"flew", "fly"}, {"flown", "fly"}, {"forbade", "forbid"},
	{"forbidden", "forbid"}, {"forgave", "forgive"}, {"forgiven", "forgive"}, {"forgot", "forget"},
	{"forgotten", "forget"}, {"fought", "fight"}, {"found", "find"}, {"froze", "freeze"}, {"frozen", "freeze"},
	{"gave", "give"}, {"given", "give"}, {"goes", "go"}, {"gone", "go"}, {"got", "get"}, {"gotten", "get"},
	{"grew", "grow"}, {"grown", "grow"}, {"halves", "half"}, {"heard", "hear"}, {"held", "hold"}, {"hid", "hide"},
	{"hidden", "hide"}, {"hung", "hang"}, {"indices", "index"}, {"kept", "keep"}, {"knew", "know"}, {"knives", "knife"},
	{"known", "know"}, {"laid", "lay"}, {"leapt", "leap"}, {"learnt", "learn"}, {"led", "lead"}, {"lent", "lend"},
	{"lost", "lose"}, {"made", "make"}, {"matrices", "matrix"}, {"meant", "mean"}, {"men", "man"}, {"met", "meet"},
	{"mice", "mouse"}, {"mistaken", "mistake"}, {"mistook", "mistake"}, {"overcame", "overcome"},
	{"overridden", "override"}, {"overrode", "override"}, {"overwritten", "overwrite"}, {"overwrote", "overwrite"},
	{"paid", "pay"}, {"people", "person"}, {"ran", "run"}, {"rang", "ring"}, {"rebuilt", "rebuild"}, {"redid", "redo"},
	{"redone", "redo"}, {"reran", "rerun"}, {"rewritten", "rewrite"}, {"rewrote", "rewrite"}, {"ridden", "ride"},
	{"risen", "rise"}, {"rode", "ride"}, {"rung", "ring"}, {"said", "say"}, {"sang", "sing"}, {"sank", "sink"},
	{"sat", "sit"}, {"saw", "see"}, {"schemata", "schema"}, {"seen", "see"}, {"sent", "send"}, {"shaken", "shake"},
	{"shelves", "shelf"}, {"shone", "shine"}, {"shook", "shake"}, {"shot", "shoot"}, {"shown", "show"},
	{"shrank", "shrink"}, {"shrunk", "shrink"}, {"slept", "sleep"}, {"slid", "slide"}, {"sold", "sell"},
	{"sought", "seek"}, {"sped", "speed"}, {"spent", "spend"}, {"spoke", "speak"}, {"spoken", "speak"},
	{"spun", "spin"}, {"stole", "steal"}, {"stolen", "steal"}, {"stood", "stand"}, {"struck", "strike"},
	{"stuck", "stick"}, {"sung", "sing"}, {"sunk", "sink"}, {"swam", "swim"}, {"swept", "sweep"}, {"swore", "swear"},
	{"sworn", "swear"}, {"swum", "swim"}, {"swung", "swing"}, {"taken", "take"}, {"taught", "teach"},
	{"teeth", "tooth"}, {"thought", "think"}, {"threw", "throw"}, {"thrown", "throw"}, {"told", "tell"},
	{"took", "take"}, {"tore", "tear"}, {"torn", "tear"}, {"understood", "understand"}, {"undid", "undo"},
	{"undone", "undo"}, {"vertices", "vertex"}, {"went", "go"}, {"withdrawn", "withdraw"}, {"withdrew", "withdraw"},
	{"wives", "wife"}, {"woke", "wake"}, {"woken", "wake"}, {"wolves", "wolf"}, {"women", "woman"}, {"won", "win"},
	{"wore", "wear"}, {"worn", "wear"}, {"written", "write"}, {"wrote", "write"},
}
