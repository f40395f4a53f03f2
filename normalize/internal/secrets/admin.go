package secrets

import "strings"

// These commands take a password by its position, or from a pipe.

// sudo hides the password in `echo x | sudo -S …`. text[start:end] is the command's name.
func (sc *scanner) sudo(start, end int) {
	s := window(sc.text, end, maxLookahead)
	for i := skip(s, end, blank); at(s, i) == '-'; {
		optionEnd := skip(s, i, word)
		option := s[i:optionEnd]
		if option == "--stdin" || at(option, 1) != '-' && strings.Contains(option, "S") {
			sc.standardInput(password(), start, optionEnd)
			return
		}
		i = skip(s, optionEnd, blank)
	}
}

// chpasswd hides the password in `echo user:x | chpasswd`, at the pipe.
func (sc *scanner) chpasswd(pipe int) {
	s := window(sc.text, pipe, maxLookahead)
	command := strings.TrimPrefix(s[skip(s, pipe+1, blank):], "sudo ")
	if s[pipe] != '|' || !strings.HasPrefix(command, "chpasswd") {
		return
	}
	if argument, found := echoed(s, pipe+1); found {
		sc.userPassword(argument.start)
	}
}

// htpasswd hides the last argument of `htpasswd -b FILE USER x`, whose options start at i.
func (sc *scanner) htpasswd(i int) {
	s := window(sc.text, i, maxLookahead)
	options := ""
	for i = skip(s, i, blank); at(s, i) == '-'; {
		end := skip(s, i, word)
		options += s[i:end]
		i = skip(s, end, blank|digit) // and the value of -C
	}
	if !strings.Contains(options, "b") {
		return
	}
	operands := 2
	if strings.Contains(options, "n") {
		operands = 1 // it prints, and takes no file
	}
	for range operands {
		end := bareValueEnd(s, i)
		if q := quoteLen(s, i); q > 0 {
			_, end, _ = quoted(s, i)
			end += q
		}
		if end == i || !is(at(s, end), blank) {
			return
		}
		i = skip(s, end, blank)
	}
	sc.argument(password(), i)
}

// secureString hides the text given to PowerShell's ConvertTo-SecureString, whose arguments start at i.
func (sc *scanner) secureString(i int) {
	s := sc.text
	i = skip(s, i, blank)
	if hasPrefixFold(s[i:], "-string ") {
		i = skip(s, i+len("-string "), blank)
	}
	sc.literal(password(), i)
}
