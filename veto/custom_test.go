package veto

import (
	"strings"
	"testing"
)

func TestFlagsAreReadAsTheProgramReadsThem(t *testing.T) {
	flags := func(spellings ...string) []string { return spellings }
	for _, c := range []struct {
		rule        CustomRule
		deny, allow []string
	}{
		{CustomRule{Program: "rm", Flags: flags("-rf")},
			[]string{"rm -fr a", "rm -r -f a", "rm -vrf a", "rm a -Rf", "rm -r a --force", "rm --rec --f a", "parallel rm -fr ::: a"},
			[]string{"rm -r a", "rm -f a", "rm -r -- -f", "rm -r a; rm -f b", "rm -rf --help", "rm --no-preserve-root -f a"}},
		{CustomRule{Program: "rm", Flags: flags("--recursive")}, []string{"rm -R a", "rm -fr a"}, []string{"rm --force a"}},
		{CustomRule{Program: "tool", Flags: flags("-rf")},
			[]string{"tool -rf", "tool -f x -r", "tool -fvr"}, []string{"tool -force", "tool -r", "tool --rf", "tool -r -o=f"}},
		{CustomRule{Program: "tool", Flags: flags("-a")}, []string{"tool -xzvpa"}, []string{"tool -auto-approve", "tool -validate"}},
		{CustomRule{Program: "tool", Flags: flags("-vv")}, []string{"tool -vv", "tool -v -v"}, []string{"tool -v"}},
		{CustomRule{Program: "tool", Flags: flags("--env=prod", "-Dskip=true")},
			[]string{"tool --env prod", "tool a --env=prod", "tool -Dskip=true"}, []string{"tool --env dev prod", "tool -Dskip=false"}},
		{CustomRule{Program: "terraform", Subcommand: "apply", Flags: flags("-auto-approve")},
			[]string{"terraform -chdir=a apply --auto-approve", "terraform apply -auto-approve=true"},
			[]string{"terraform apply -auto-approve=false", "terraform apply -var -auto-approve", "terraform apply -auto-approve -help"}},
		{CustomRule{Program: "find", Flags: flags("-delete")}, []string{"find . -name a -delete"}, []string{"find . -name -delete", "find -d -e -l -t"}},
		{CustomRule{Program: "find", Flags: flags("-L")}, []string{"find -L ."}, []string{"find . -XL"}},
		{CustomRule{Program: "sed", Flags: flags("-i")}, []string{"sed -Ei.bak s/a/b/ c", "sed --in-place a"}, []string{"sed -e -i a", "sed -es/i/j/ a"}},
		{CustomRule{Program: "curl", Flags: flags("-XDELETE")},
			[]string{"curl -sX DELETE a", "curl --request DELETE a"}, []string{"curl -X GET DELETE", "curl -d -XDELETE a"}},
		{CustomRule{Program: "kubectl", Subcommand: "delete", Flags: flags("--namespace=prod")},
			[]string{"kubectl -n prod delete pod a", "kubectl delete -nprod pod a"}, []string{"kubectl -n dev delete pod prod", "kubectl -n delete get -n prod"}},
		{CustomRule{Program: "docker", Flags: flags("--force")},
			[]string{"docker -H a rm -vf b"}, []string{"docker compose -f a up", "docker logs -f a", "docker run --rm a rm --force b", "docker build --force-rm ."}},
		{CustomRule{Program: "git", Subcommand: "clean", Flags: flags("-xd")}, []string{"git clean -d -x"}, []string{"git clean -d -ex"}},
		{CustomRule{Program: "npx", Subcommand: "prisma migrate reset"}, []string{"npx -y prisma migrate reset"}, []string{"npx prisma migrate dev"}},
		{CustomRule{Program: "prisma | knex", Subcommand: "migrate reset | db push*", Unless: flags("--preview", "db push local")},
			[]string{"npx prisma@5 migrate reset", "pnpm exec knex db push-all"}, []string{"prisma migrate reset --preview", "knex db push local", "knex reset"}},
	} {
		c.rule.Name = "mine"
		p := Policy{Custom: []CustomRule{c.rule}}
		if err := p.Validate(); err != nil {
			t.Error(err)
		}
		expect(t, p, "mine", c.deny...)
		expect(t, p, "", c.allow...)
	}
}

func TestARuleThatCanNeverMatchIsAnError(t *testing.T) {
	list := func(items ...string) []string { return items }
	for _, c := range []struct {
		rule CustomRule
		want string
	}{
		{CustomRule{}, "needs the program"},
		{CustomRule{Program: "rm -rf"}, "one base name"},
		{CustomRule{Program: "terra*"}, "one base name"},
		{CustomRule{Program: "a|"}, "one base name"},
		{CustomRule{Program: "export"}, "shell's syntax"},
		{CustomRule{Program: "git", Subcommand: "git push"}, "repeats the program"},
		{CustomRule{Program: "git", Subcommand: "help"}, "never match"},
		{CustomRule{Program: "git", Subcommand: "push", Flags: list("-n")}, "never match"},
		{CustomRule{Program: "curl", Subcommand: "| sh"}, "a pipe"},
		{CustomRule{Program: "echo", Subcommand: "a > b"}, "does not pass"},
		{CustomRule{Program: "a", Subcommand: "b["}, "not a valid pattern"},
		{CustomRule{Program: "a", Flags: list("--help")}, "never match"},
		{CustomRule{Program: "a", Flags: list("-r,-f")}, "one option"},
		{CustomRule{Program: "a", Flags: list("")}, "one option"},
		{CustomRule{Program: "rm", Flags: list("-f"), Unless: list("--force")}, "never match"},
		{CustomRule{Program: "a", Unless: list("")}, "empty entry"},
		{CustomRule{Program: "a", SQL: list("DROP;")}, "first words"},
		{CustomRule{Program: "a", SQL: list("DELETE without DELETE")}, "first words"},
		{CustomRule{Program: "a", Access: ReadAccess}, "rule on paths"},
		{CustomRule{Program: "cat", Paths: list(".env")}, "every program"},
		{CustomRule{Paths: list(".env"), Access: "edit"}, `access is "edit"`},
		{CustomRule{Paths: list("")}, "empty"},
		{CustomRule{Paths: list(".env ")}, "white space"},
		{CustomRule{Paths: list("a[")}, "not a valid pattern"},
		{CustomRule{Paths: list("*.{a,b")}, "not a valid pattern"},
		{CustomRule{Paths: list(`^\.env$`)}, "regular expression"},
		{CustomRule{Paths: list(`db\migrations`)}, "backslash"},
		{CustomRule{Paths: list("$PROJECT/a")}, "only a shell expands"},
		{CustomRule{Paths: list("~me/a")}, "only a shell expands"},
		{CustomRule{Paths: list("s3://a")}, "URL"},
		{CustomRule{Paths: list("!a")}, "never match"},
		{CustomRule{Paths: list("a/b.sql", "!a/")}, "never match"},
		{CustomRule{Paths: list(strings.Repeat("{a,a}", 30))}, "split it"},
	} {
		c.rule.Name = "bad"
		p := Policy{Custom: []CustomRule{c.rule, {Name: "good", Program: "ls"}}}
		if err := p.Validate(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("Validate(%+v) = %v; want an error with %q", c.rule, err, c.want)
		}
		expect(t, p, "good", "cat .env; ls")
	}
}
