package export

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/internal/terms"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/memory/statement"
	"github.com/hookledger/hookledger/projector/sessions"
)

var (
	// An editor puts these in a prompt for a file or an image that is attached to it.
	fileLink    = textx.LazyRegexp(`\[([^\[\]\n]+)\]\((?:[a-zA-Z]:|file:)?[\w./\\ -]+(?:\(\w+\)[\w./\\ -]*)*(?:[#:]\w+)?\)`)
	imageMarker = textx.LazyRegexp(`\[Image #\d+\]\s*`)
	// fenceLine matches a line that opens or closes a block of code.
	fenceLine = textx.LazyRegexp("(?m)^\\s*```\\w*\\s*$")
	// pastedValue matches an id or a key that was given in answer to a question.
	pastedValue = textx.LazyRegexp(`^[\w-]*\d[\w-]{24,}$`)
	commitWords = textx.LazyRegexp(`(?i)\b(commit|push|git|changes|everything|code|work)\b`)
)

// requestIn returns what a person asked for in a turn, shortened. It returns ""
// for a turn that the host began, or whose prompt only tells the agent to go on.
func requestIn(s *sessions.Session, t *sessions.Turn) string {
	typed := strings.TrimSpace(t.TypedOf(t.Prompt))
	if typed == "" {
		typed = planIn(s, t)
	}
	isHostCommand := strings.IndexAny(typed, "/!") == 0 && t.ToolCalls == 0 && !strings.Contains(strings.Fields(typed)[0][1:], "/")
	typed = imageMarker().ReplaceAllString(typed, "")
	isAnswer := onlyGoesOn(typed) || pastedValue().MatchString(typed)
	if isHostCommand || isAnswer || s.StartedByTimer() {
		return ""
	}
	typed = fileLink().ReplaceAllString(typed, "$1")
	mayStartWithPaste := utf8.RuneCountInString(typed) > promptWidth && strings.Contains(typed, "\n")
	if mayStartWithPaste {
		typed = cmp.Or(statement.OwnWords(typed), typed)
	}
	return shorten(withoutFenceLines(withTablesAsLists(typed)), promptWidth)
}

func withoutFenceLines(text string) string {
	if !strings.Contains(text, "```") {
		return text // the pattern is slow on a long text
	}
	return fenceLine().ReplaceAllString(text, "")
}

// planIn returns the heading of the plan that a host began a turn with, once a person had approved it, or "".
func planIn(s *sessions.Session, t *sessions.Turn) string {
	subject := builtin.TraitsOf(s.Agent).Subject
	if subject == nil {
		return ""
	}
	return subject(t.Prompt)
}

// onlyAsksToCommit reports whether a prompt is no more than "commit and push this".
func onlyAsksToCommit(prompt string) bool {
	return strings.Contains(strings.ToLower(prompt), "commit") && onlyGoesOn(commitWords().ReplaceAllString(prompt, ""))
}

// fillerWords greet, agree, thank or urge on.
const fillerWords = `
	ok okay k kk y yes yeah yep yup ya sure right correct agreed agree approve approved confirm confirmed lgtm fine alright nope
	good great nice cool perfect awesome excellent amazing lovely sounds looks seems works worked thanks thank thx ty cheers
	please pls plz go ahead on continue proceed resume carry keep going next retry try finish start lets let us get now
	option choice step one two three first second last recommended recommendation suggestion suggested plan
	hi hello hey there morning bye exit quit stop wait hmm oh ah oops sorry well still left off up back
	ja nein bitte danke weiter mach hallo gut sí si vale gracias sigue continúa continua continuar adelante dale hola por favor
	oui non merci vas daccord bonjour sim não obrigado obrigada pode prossiga olá listo perfecto sì vai grazie ciao
	да так ок давай дальше далі продолжай продолжи продовжи продовжуй спасибо дякую привет привіт 네 응 계속 계속해 진행해`

// unspacedFillers are the same for scripts that have no spaces, the longest first.
var unspacedFillers = []string{
	"ありがとうございます", "お願いします", "ありがとう", "こんにちは", "ください", "続けて", "進めて", "いいえ", "はい", "続き",
	"继续", "繼續", "好的", "可以", "是的", "谢谢", "你好", "确认", "同意",
	"好", "是", "对", "行", "的", "了", "嗯", "请", "吧", "那", "你",
}

var noApostrophes = strings.NewReplacer("'", "", "’", "")

// onlyGoesOn reports whether a prompt has no word that says what is wanted, as "yes, go ahead" and "2" have none.
func onlyGoesOn(prompt string) bool {
	const longest = 80
	if len(prompt) > longest {
		return false
	}
	prompt = noApostrophes.Replace(strings.ToLower(prompt))
	for _, filler := range unspacedFillers {
		prompt = strings.ReplaceAll(prompt, filler, " ")
	}
	fillers := strings.Fields(fillerWords)
	for word := range strings.FieldsFuncSeq(prompt, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) > 1 && !terms.IsStop(word) && !slices.Contains(fillers, word) {
			return false
		}
	}
	return true
}
