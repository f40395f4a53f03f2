package statement

import (
	"slices"
	"strings"
	"sync"
)

// A family is a set of alternatives for one job.
type family struct {
	job     string // the words for the job, which add nothing to a member's name
	members string // "a=b" gives b as another name for a; "~" joins two words
	kind    familyKind
}

type familyKind uint8

const (
	tools    familyKind = iota // a project has one of them
	choices                    // as tools, but ordinary words, which mean this only near the job's words
	mixable                    // names of which a project may have several
	settings                   // what a statement is about, where others have their own
)

// topic names the family among the keys of a text.
func (f *family) topic() string {
	first, _, _ := strings.Cut(f.members, " ")
	return "like:" + first
}

// serves reports whether a term is a word for the family's job.
func (f *family) serves(key string) bool { return slices.Contains(vocab().jobs[f], key) }

//nolint:misspell // several languages
func families() []family {
	return []family{
		{"package manager install dependency", "npm yarn pnpm bun", tools},
		{"package manager install dependency python", "pip poetry uv pipenv conda pdm hatch", tools},
		{"test runner framework", "jest vitest mocha jasmine ava karma", tools},
		{"test runner framework python", "pytest unittest nose", tools},
		{"test runner framework", "rspec minitest", tools},
		{"test browser e2e", "playwright cypress selenium puppeteer", tools},
		{"database", "postgres=postgresql=pg mysql mariadb sqlite mongodb=mongo dynamodb cockroachdb tidb oracle mssql cassandra spanner firestore", tools},
		{"warehouse analytics", "bigquery snowflake redshift clickhouse databricks duckdb", tools},
		{"cache", "redis memcached valkey", tools},
		{"queue broker bus message event", "kafka rabbitmq nats sqs pulsar pubsub", tools},
		{"job queue background", "celery sidekiq bullmq resque rq dramatiq", tools},
		{"search engine", "elasticsearch opensearch meilisearch typesense algolia solr", tools},
		{"orm database access", "prisma drizzle typeorm sequelize knex kysely sqlalchemy gorm sqlc hibernate jooq", tools},
		{"ci pipeline build", "jenkins circleci travis buildkite teamcity github~actions=gha gitlab~ci azure~pipelines woodpecker", tools},
		{"host deploy cloud provider", "aws gcp=google~cloud azure heroku vercel netlify fly.io railway cloudflare digitalocean hetzner render.com", tools},
		{"host repository code", "github gitlab bitbucket gitea codeberg", tools},
		{"track ticket issue tracker", "jira linear asana trello youtrack github~issues", tools},
		{"bundler build", "webpack vite esbuild rollup parcel turbopack rspack", tools},
		{"build system", "maven gradle bazel cmake meson", tools},
		{"lint linter", "eslint biome oxlint tslint", tools},
		{"format formatter", "prettier biome dprint", tools},
		{"format formatter python", "black ruff yapf autopep8", tools},
		{"lint linter python", "flake8 pylint ruff", tools},
		{"type checker", "mypy pyright", tools},
		{"framework frontend ui", "react vue svelte angular solidjs preact htmx", tools},
		{"framework backend web", "django flask fastapi rails express fastify nestjs hono laravel gin", tools},
		{"state management", "redux zustand mobx jotai pinia vuex", tools},
		{"style css", "tailwind sass=scss styled-components css~modules bootstrap", tools},
		{"date library", "moment=moment.js luxon dayjs date-fns", tools},
		{"http client", "axios ky httpx aiohttp", tools},
		{"log logger library", "zap logrus slog zerolog winston pino", tools},
		{"infrastructure infra", "terraform pulumi cloudformation opentofu cdk", tools},
		{"container", "docker podman", tools},
		{"orchestrator cluster", "kubernetes=k8s nomad ecs", tools},
		{"proxy server", "nginx caddy traefik haproxy apache", tools},
		{"monitor metric error", "datadog grafana newrelic honeycomb sentry rollbar bugsnag", mixable},
		{"auth provider", "auth0 okta keycloak cognito clerk", tools},
		{"payment provider", "stripe paypal adyen braintree paddle", tools},
		{"email provider", "sendgrid mailgun postmark ses resend", tools},
		{"feature flag", "launchdarkly unleash flagsmith", tools},
		{"api", "graphql grpc trpc", mixable},
		{"editor ide", "vim neovim=nvim emacs vscode=vs~code intellij goland pycharm zed helix sublime", tools},
		{"shell", "bash zsh fish powershell nushell", tools},
		{"os laptop machine", "macos=mac=macbook=osx windows linux ubuntu debian fedora arch nixos wsl=wsl2", tools},
		{"language", "python typescript=ts javascript=js golang rust java kotlin ruby php scala elixir swift c# c++ sql", mixable},
		{"runtime", "node=node.js=nodejs deno", tools},
		{"licence license", "mit apache-2.0 gpl agpl bsd", tools},
		{"name case", "camelcase snake_case kebab-case pascalcase", mixable},
		{"language write reply", "english=inglés=englisch=英文=英语 spanish=español=castellano german=deutsch french=français chinese=中文 japanese portuguese italian", mixable},
		{"day", "monday=montags=lunes tuesday=dienstags=martes wednesday=mittwochs=miércoles thursday=donnerstags=jueves friday=freitags=viernes saturday sunday", mixable},
		{"indent tab", "tab space", choices},
		{"quote", "single double", choices},
		{"spell english", "british=uk american=us", choices},
		{"export", "named default", choices},
		{"theme mode", "dark light", choices},
		{"merge pr branch history rebase", "rebase squash=squash-merge merge~commit", choices},
		{"reply explanation summary comment commit message", "short=one~line=one-line=terse=brief=concise=succinct=minimal=cortas=breves=kurze=knappe=简洁=简短 detailed=verbose=long=thorough=lengthy=in-depth=detalladas=ausführliche=详细", choices},
		{"", "production=prod=producción=produktion=生产=线上 staging=预发 dev=development=local=locally=开发 qa sandbox preview", settings},
		{"", "frontend=前端 backend=后端 mobile", settings},
		{"", "ios android web desktop", settings},
		{"", "unit integration e2e=end-to-end", settings},
		{"", "public private internal", settings},
		{"", "minimum=min maximum=max", settings},
	}
}

// toolNames holds the members that are names wherever they stand.
var toolNames = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for _, f := range families() {
		if f.kind == tools || f.kind == mixable && f.job != "day" {
			for member := range strings.FieldsFuncSeq(f.members, func(r rune) bool { return r == ' ' || r == '=' }) {
				names[fold(member)] = true
			}
		}
	}
	for _, ordinary := range [...]string{"moment", "black", "linear", "express", "nose", "parcel", "resend", "bootstrap", "clerk", "mit", "ses", "hatch"} {
		delete(names, ordinary)
	}
	names["go"] = true
	return names
})

func isTool(key string) bool { return toolNames()[key] }

// synonyms gives the names that people use in turn for one thing.
const synonyms = `pr=prs=mrs=pull~request=merge~request=mr database=db=datenbank=base~datos=数据库 repo=repository=codebase
	reply=answer=response=respuestas=antworten=回答=回复 doc=docs=documentation config=configuration folder=directory=dir
	dependency=dep=deps environment=env deploy=deployment=ship timezone=time~zone character=char=column=col limit=cap
	own=owner retention=retain indent=indentation maximum=max auth=authentication 2=two 3=three 4=four`

// lightWords carry no subject of their own.
const lightWords = `use run go live sit reside keep kept store put place write get make set stay remain happen located based stick like
	work come want need old new current please thing way fine ok okay allowed let sure ahead hold
	de usa usamos uses se está están corre nutzen verwenden benutzen läuft liegt liegen wird werden der die das
	的 了 用 使用 用的是 采用 是 在 都`

// owningVerbs have the changing value as their subject: "Ana owns billing".
const owningVerbs = `own maintain lead review approve manage handle`

func isUnit(key string) bool {
	switch key {
	case "second", "minut", "hour", "day", "week", "month", "year", "kb", "mb", "gb", "percent":
		return true
	}
	return false
}
