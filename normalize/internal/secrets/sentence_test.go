package secrets

import (
	"maps"
	"testing"
)

// These rows go through every test that those of cases_test.go go through.
func init() {
	maps.Copy(redacted, statedRows)
	kept = append(kept, keptSentences...)
}

// Each row has one secret, written as in the table of TestRedact.
var statedRows = map[string][]string{
	"parts that used to excuse a value": {
		"PGPASSWORD=«password|/Zq8vT3m!x» psql",
		"export DB_PASSWORD=«password|openyourmind»",
		"DB_PASSWORD=«password|stay-over-there»",
		"DB_PASSWORD=«password|yourmom-is-here»",
		"password: «password|replace-the-moon»",
		"SECRET=«secret|unredactedlife»",
		"the password is «password|Aesthetic99!»",
		"token: «token|sha256Hunter2x»",
		"password is «password|7-wonders»",
		"export SMTP_PASS=«password|./Rk7pw99»",
		`password = "«password|~/Tilde88x»"`,
		"API_SECRET=«secret|blue.sky.json»",
		"ADMIN_PASSWORD=«password|Maxxxx»",
		"DB_PASS='«password|a****b9Qz»'",
		`password="«password|Wait4it...»"`,
		"PGPASSWORD=«password|*Star99x» pg_dump app",
		"PASSWORD=«password|{Hunter2x}» run",
		"PASSWORD=«password|%Hunter2x%»",
		"PASSWORD='«password|$uperMan»' run",
		"password=«password|$Hunter2x!»",
		"password: «password|env:Hunter2x»",
		"DB_PASSWORD=«password|0xCafeBabe»",
		"ROUTER_PASSWORD=«password|10.20.30»",
		"password: «password|Monkey»",
		"password: «password|correct.horse.battery»",
		`password = "«password|to be or not to be»"`,
		"tool --password «password|HUNTER»",
		"postgres://u:«password|eatyourname»@h/db",
		"don't use password='«password|/Zq8vT3m»' here",
		"my password is «password|#Hash2025»",
	},
	"given by position, piped or typed": {
		"echo «password|autumn77» | sudo -S apt update",
		"echo '«password|autumn»' | sudo -k -S ls",
		"sudo -S ls <<< '«password|autumn77»'",
		"echo 'ann:«password|autumn77»' | sudo chpasswd",
		"RUN echo root:«password|autumn77» | chpasswd",
		"htpasswd -bc /etc/nginx/users ann «password|autumn77»",
		"htpasswd -nbB -C 10 'ann' '«password|autumn77»'",
		"ConvertTo-SecureString '«password|autumn77»' -AsPlainText -Force",
		"user.set_password('«password|autumn77»')",
		"await page.fill('#password', '«password|autumn77»')",
		"await page.getByLabel('Password').fill('«password|autumn77»')",
		"driver.find_element(By.ID, 'password').send_keys('«password|autumn77»')",
	},
	"PINs": {
		"ADMIN_PIN=«pin|482913»", "sim_pin = «pin|5566»", `{"pin": "«pin|771204»"}`, "HSM_PIN=«pin|Slot9xyz»",
		"my pin is «pin|4821»", "the PIN for the test card is «pin|9034».", "PIN code: «pin|8890»", "tool --pin «pin|4821»",
		"door passcode «password|120934»", "Die PIN lautet «pin|3141»", "le code PIN est «pin|2468»",
		"暗証番号は«pin|1357»です", "PIN码是«pin|908172»",
	},
	"pairs": {
		"fyi the staging login is admin / «password|Fake-Winter-2026x»",
		"remember: grafana creds are ops:«password|FakeGraf4na99»",
		"credentials for jenkins are ci-bot/«password|Winter24x»",
		"login is admin / «password|changeit»",
		"login: `admin` / `«password|Hunter2x»`",
		"user/pass is alice/«password|Hunter2x»",
		"username / password: scott / «password|Tiger999»",
		"try admin / «password|Zebra7!x»",
		"qa@example.com / «password|Qa-Pass-77x»",
		"use ops / «password|Hunter2x» to log in",
		"sign in as root with «password|Pw0rd-xx»",
		"user bob pass «password|kiwi2020»",
		"Zugangsdaten: hans / «password|Maus1234»",
		"las credenciales son admin / «password|Sol-2024x»",
		"服务器账号：root/«password|Root@123»",
		"ログイン情報は admin / «password|Inu-55xx» です",
	},
	"English": {
		"the password I set yesterday is «password|Otter-61x»",
		"the password, by the way, is «password|Otter-61x»",
		"Password (staging): «password|Badger77»",
		"the password has been changed to «password|Crow-19x»",
		"the password is «password|marmalade».",
		"the passphrase is «password|correct horse battery staple»",
		"the password is **«password|Bold9999x»**",
		"the password is:\n\n«password|Newt-404x»\n",
		"use «password|Falcon9x!» as the password",
		"| password | «password|Mole8899» |",
		"pw is «password|Mole8899»",
	},
	"German": {
		"Das Passwort für die Staging-DB ist «password|Fake-Sommer2026x», merk dir das",
		"das neue Datenbankpasswort lautet «password|Herbst2025!»",
		"ich habe das Kennwort auf «password|Apfel99x» geändert",
		"Passwort vom Router ist übrigens „«password|Birne-12»“",
		"DB_PASSWORT=«password|schluessel»",
	},
	"Spanish": {
		"la contraseña de la base de datos es «password|Verano2026»",
		"CONTRASEÑA: «password|Gato-88x»",
		`{"contraseña": "«password|gato»"}`,
		"mi clave es «password|Perro123», no la compartas",
		"cambié la contrasena a «password|Luna77zz»",
	},
	"French": {
		"le mot de passe du serveur de test est «password|Hiver2026!»",
		"Mot de passe\u00a0: «password|Chat-99x»",
		"mdp: «password|Bleu1234»",
	},
	"Portuguese": {
		"a senha do banco de homologação é «password|Inverno26»",
		"a palavra-passe é «password|Lisboa99x»",
		"troquei a senha para «password|Azul2025»",
	},
	"Chinese": {
		"记住，测试服务器的密码是 «password|FakeMima2026x»",
		"数据库密码：«password|Ceshi2026»",
		"账号admin密码«password|123456»",
		"把密码改成«password|Xin-Mima9»，然后重启",
		"我的密码是«password|woaini»",
		"伺服器的密碼為「«password|Tai2026x»」",
		`{"密码":"«password|zhong»"}`,
	},
	"Japanese": {
		"ステージングのパスワードは、«password|Sakura2026»です",
		"パスワードを「«password|Neko_22x»」に変更しました",
		"パスワード（本番）：«password|Honban99x»",
		"DBのpasswordは«password|Yama1234»",
		"パスワードは«password|Ａｂｃ１２３４５»です",
	},
}

var keptSentences = []string{
	"echo 'deb stable main' | sudo tee sources.list", "echo autumn77 | sudo -u postgres psql -S", "echo $PW | sudo -S ls",
	"htpasswd -c users ann", "htpasswd -b users ann $PW", "run htpasswd to add a user", "echo ann:$PW | chpasswd",
	"await page.fill('#email', 'ann77')", "await page.getByLabel('Name').fill('ann77')", "await page.fill('#password', secret)",
	"the password is stored in the vault", "the password is too short.", "the password for the database is required.",
	"the password field is utf8mb4", "the password is SHA-256 hashed", "the password is in 1Password",
	"the password is hashed and the user is admin1", "the passphrase is used to unlock the key",
	"pin the dependency to 1.2.3", "LED_PIN=13", "we pin to 2024", "pin: 8f4b7f8", `"safety_pin": "\U0001f9f7"`,
	"the login page is at src/pages/login2.tsx", "login is on localhost:8080", "docker login ghcr.io/acme1",
	"the login / logout flow is broken", "fix login on branch feature/AUTH-1234", "send creds as user:password",
	"Das Passwort ist abgelaufen, bitte ändern", "la contraseña es incorrecta", "la clave primaria es user_id2",
	"le mot de passe est chiffré avec AES256", "a senha é obrigatória", `senha = input("Senha: ")`,
	"密码长度为16位", "密码是用bcrypt加密的", "请把密码放到 DB_PASSWORD 环境变量", "パスワードはbcryptでハッシュ化する", "パスは src/a1 です",
	"func Logon(user *uint16, password *uint16)", "function readPassword (msg = passwordPrompt, password) {",
	"API_KEY=YOUR_API_KEY", "OPENAI_API_KEY=sk-your-key-here", "TOKEN=your-acme-api-token", `"password": "/run/secrets/db"`,
	"the password is [REDACTED:password], and the login is admin / [REDACTED:password]",
}

func TestNamesInOtherLanguagesAsJSONMembers(t *testing.T) {
	for name, kind := range map[string]string{
		"数据库密码": kindPassword, "パスワード": kindPassword, "contraseña": kindPassword, "mot_de_passe": kindPassword,
		"dbPasswort": kindPassword, "senha": kindPassword, "pin": kindPIN, "pinCode": kindPIN,
	} {
		if got := RedactField(name, "482913"); got != marker(kind) {
			t.Errorf("RedactField(%q) = %q", name, got)
		}
	}
}

func TestFrenchQuotes(t *testing.T) {
	const start, end = "le mot de passe c'est « ", " »"
	if got, want := Redact(start+"Rouge-55"+end), start+marker(kindPassword)+end; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
