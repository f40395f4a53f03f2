package secrets

import "strings"

// A wordList is lower-case words, each with a space on both sides. Being a
// constant, it costs the hook no start-up time.
type wordList string

// has reports whether w, in any ASCII case, is one of the words.
func (l wordList) has(w string) bool {
	var buf wordBuffer
	folded := buf.fold(w)
	if len(folded) == 0 {
		return false
	}
	for from := 1; ; {
		i := strings.Index(string(l[from:]), string(folded))
		if i < 0 {
			return false
		}
		start := from + i
		if l[start-1] == ' ' && at(string(l), start+len(folded)) == ' ' {
			return true
		}
		from = start + 1
	}
}

// prefixLen returns the length of the longest word that s starts with, or 0.
func (l wordList) prefixLen(s string) int {
	var buf wordBuffer
	folded := buf.fold(window(s, 0, len(buf)))
	if len(folded) == 0 {
		return 0
	}
	longest := 0
	for rest := string(l); ; {
		i := strings.IndexByte(rest[1:], folded[0])
		if i < 0 {
			return longest
		}
		startsWord := rest[i] == ' '
		rest = rest[i+1:]
		length := strings.IndexByte(rest, ' ')
		fits := length > longest && length <= len(folded)
		if startsWord && fits && rest[:length] == string(folded[:length]) {
			longest = length
		}
	}
}

// The words of a sentence that states a secret, in English, German, Spanish,
// French and Portuguese.
const (
	// copulas say that what follows is the value.
	copulas wordList = " is was are were be it's becomes equals ist war sind lautet lauten heißt heisst wäre " +
		"es era son será sería est c'est c’est était sont sera é eh foi são fica "

	// directions come before a new value, as in "change the password to", and
	// before much else.
	directions        wordList = " to as with "
	foreignDirections wordList = " auf zu mit a por con en à par pour avec para pra com e "

	// fillers may stand between a link and the value.
	fillers wordList = " now still just actually currently simply always literally probably also again " +
		"has have been will should would set changed reset " +
		"jetzt nun noch immer wieder aktuell einfach übrigens ahora todavía maintenant toujours désormais agora ainda "

	// qualifiers begin the words that say whose secret it is. Any other word after
	// the name, such as "field", means that the sentence is about something else.
	qualifiers wordList = " for of on in at from i we you they that which here there used " +
		"für fuer fürs vom von zum zur des der im am beim bei " +
		"de del al que nueva actual du au aux sur actuel do da dos das no na nova atual padrão "

	// conjunctions end the clause in which the value could come.
	conjunctions wordList = " and but or if when so because then while und aber oder wenn weil " +
		"y pero si cuando et mais ou quand mas se quando "

	// predicates are said of a password far more often than they are one. Words
	// with the usual endings of participles and adjectives need no entry.
	predicates wordList = " correct incorrect present absent different secret private public secure insecure strong " +
		"simple complex random unique mandatory necessary unknown hidden written forgotten stolen broken chosen " +
		"plaintext cleartext longer shorter weaker stronger better enough already always either neither anything " +
		"something nothing whatever somewhere elsewhere inside within before overwritten rewritten obsolete " +
		"static dynamic constant common shown wrong usable temporary redundant important irrelevant insufficient " +
		"mismatch failure success password passwords exactly unsafe legacy binary numeric itself second " +
		"falsch korrekt sicher unsicher geheim schwach bekannt unbekannt optional abgelaufen verschlüsselt vorhanden " +
		"incorrecta correcta segura insegura secreta obligatoria requerida opcional invalida distinta diferente " +
		"invalide valide faible obligatoire requis mauvais facultatif " +
		"incorreta correta errada expirada obrigatoria "

	// accounts are so well known as users that they need no introduction.
	accounts wordList = " admin administrator root guest postgres demo "

	// pairWords stand for the two halves of a login in documentation.
	pairWords wordList = " user username name login email pass password passwd pwd pw secret token key " +
		"benutzer benutzername passwort usuario contraseña utilisateur senha "
)

// introducesLogin reports whether w may come before a user's name and a password,
// and whether it means nothing else. It is a switch because many words come here.
func introducesLogin(w string) (may, sure bool) {
	var buf wordBuffer
	switch string(buf.fold(w)) {
	case "login", "logins", "logon", "account", "user", "username",
		"zugang", "anmeldung", "benutzer", "acceso", "usuario", "cuenta", "compte", "utilisateur", "acesso", "conta":
		return true, false
	case "creds", "credentials", "zugangsdaten", "anmeldedaten", "logindaten", "credenciales", "identifiants", "credenciais":
		return true, true
	}
	return false, false
}

// The same in Chinese and Japanese, which have no spaces between words.
const (
	cjkCopulas    wordList = " 是 为 為 は が ： ＝ "
	cjkDirections wordList = " 成 用 を → "

	// cjkProperties follow a name when the sentence is about something else.
	cjkProperties wordList = " 长度 長度 文件 字段 欄位 策略 规则 規則 哈希 加密 算法 错误 錯誤 重置页 强度 框 学 學 " +
		"ハッシュ ファイル ポリシー リセット フィールド マネージャ 欄 の長さ の文字数 の最 のハッシュ "

	// cjkUnits follow a number that is a measure, and cjkPlaces a word that is a
	// place or a means.
	cjkUnits  wordList = " 位 个 個 年 次 秒 字 文字 桁 回 "
	cjkPlaces wordList = " 加密 哈希 里 中 の から でハッシュ で暗号 で管理 に保存 "

	cjkStops wordList = " 。 ！ ？ ； ， 、 "
)

// cjkName reads the Chinese or Japanese name that s starts with. It returns
// its length, which is 0 if there is none.
func cjkName(s string) (length int, n name) {
	for i := range cjkNames {
		if w := &cjkNames[i]; strings.HasPrefix(s, w.text) {
			return len(w.text), *w
		}
	}
	return 0, name{}
}

// cjkEndings marks the last byte of the first character of each of cjkNames. It
// is a cheap filter that rejects most characters.
var cjkEndings = func() (marks [256]bool) {
	for i := range cjkNames {
		marks[cjkNames[i].text[cjkRuneLen-1]] = true
	}
	return marks
}()

var cjkNames = [...]name{
	{text: "密码", kind: kindPassword, level: levelStrong},
	{text: "密碼", kind: kindPassword, level: levelStrong},
	{text: "口令", kind: kindPassword, level: levelStrong},
	{text: "密钥", kind: kindSecret, level: levelStrong},
	{text: "秘钥", kind: kindSecret, level: levelStrong},
	{text: "密鑰", kind: kindSecret, level: levelStrong},
	{text: "令牌", kind: kindToken, level: levelWeak},
	{text: "パスワード", kind: kindPassword, level: levelStrong},
	{text: "パスフレーズ", kind: kindPassword, level: levelStrong},
	{text: "パスコード", kind: kindPassword, level: levelStrong},
	{text: "パス", kind: kindPassword, level: levelWeak}, // also a path
	{text: "合言葉", kind: kindPassword, level: levelStrong},
	{text: "暗証番号", kind: kindPIN, level: levelHint},
	// These name no secret. They introduce a login.
	{text: "账号"}, {text: "帐号"}, {text: "帳號"}, {text: "账户"}, {text: "登录"},
	{text: "ログイン"}, {text: "認証情報"}, {text: "アカウント"},
}
