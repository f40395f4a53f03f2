package secrets

import "strings"

// A commandFamily is a group of programs whose short options take secrets in the same way.
type commandFamily uint8

const (
	commandUnknown   commandFamily = iota
	commandCurl                    // -u user:password, -b cookie
	commandHTTPie                  // -a user:password
	commandGHSecret                // -b secret
	commandSSHPass                 // -p password, attached or not
	commandAttachedP               // -ppassword
	commandLowerP                  // -p password
	commandUpperP                  // -P password
	commandRedis                   // -a password
	commandLDAP                    // -w password
	commandNoSecret                // has the same options, for other things
)

func familyOf(program string) commandFamily {
	switch program {
	case "curl", "curl.exe":
		return commandCurl
	case "http", "xh":
		return commandHTTPie
	case "mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlsh", "mariadb", "mariadb-dump", "7z":
		return commandAttachedP
	case "login", "mongo", "mongosh", "mongodump", "mongorestore":
		return commandLowerP
	case "redis-cli", "valkey-cli":
		return commandRedis
	case "sqlcmd", "bcp", "mosquitto_pub", "mosquitto_sub", "zip", "unzip": //nolint:misspell // the MQTT broker's name
		return commandUpperP
	case "ldapsearch", "ldapadd", "ldapmodify":
		return commandLDAP
	case "sshpass":
		return commandSSHPass
	case "ssh", "scp", "sftp", "rsync", "mkdir", "docker":
		return commandNoSecret
	}
	return commandUnknown
}

// separatePasswordOption returns the letter of the option whose next argument is a password, or 0.
func (f commandFamily) separatePasswordOption() byte {
	switch f {
	case commandLowerP:
		return 'p'
	case commandUpperP:
		return 'P'
	case commandRedis:
		return 'a'
	case commandLDAP:
		return 'w'
	default:
		return 0
	}
}

// command returns the family of the nearest known program before i in the same shell statement.
func (sc *scanner) command(i int) commandFamily {
	sc.family, sc.familyAt = sc.findCommand(i), i
	return sc.family
}

// findCommand reads back from i, no further than to the place of the cached result.
func (sc *scanner) findCommand(i int) commandFamily {
	s := sc.text
	for stop := max(0, i-2*maxLookahead); i > stop; {
		if i <= sc.familyAt {
			return sc.family
		}
		start := skipBack(s, i, word)
		if start == i {
			i--
			if endsStatement(s, i) {
				break
			}
			continue
		}
		w := s[start:i]
		afterEscapedNewline := followsEscapedNewline(s, start+1)
		if afterEscapedNewline {
			w = w[1:]
		}
		if family := familyInPlace(s, w, span{start, i}); family != commandUnknown {
			return family
		}
		if afterEscapedNewline && at(s, start-2) != '\\' {
			break
		}
		i = start
	}
	return commandUnknown
}

// endsStatement reports whether the byte at i separates two shell commands.
func endsStatement(s string, i int) bool {
	if s[i] == '\n' {
		continued := strings.HasSuffix(strings.TrimSuffix(s[:i], "\r"), `\`)
		return !continued
	}
	return among(s[i], "|&") && at(s, i+1) == ' '
}

// familyInPlace is familyOf, unless the text around the word shows that it is no program.
func familyInPlace(s, w string, place span) commandFamily {
	if w == "gh" && strings.HasPrefix(s[place.end:], " secret set ") {
		return commandGHSecret
	}
	family := familyOf(w)
	if family == commandUnknown || among(at(s, place.end), ":/=") || isOperand(s, place.start) {
		return commandUnknown
	}
	if w == "login" && !isRegistryClient(s[:place.start]) {
		return commandUnknown
	}
	return family
}

// isOperand reports whether the word at i is the value of a flag such as -h.
func isOperand(s string, i int) bool {
	return at(s, i-1) == ' ' && among(at(s, i-2), "huD") && at(s, i-3) == '-'
}

// isRegistryClient reports whether before ends with a program that has a login subcommand.
func isRegistryClient(before string) bool {
	before = strings.TrimSuffix(before, " ")
	switch before[skipBack(before, len(before), word):] {
	case "docker", "podman", "buildah", "skopeo", "registry", "az", "oc", "cf", "oras":
		return true
	}
	return false
}
