package statement

import (
	"slices"
	"testing"
)

var compareCases = map[Relation][][2]string{
	Same: {
		{"We use pnpm.", "we use pnpm"},
		{"We use pnpm here, never npm.", "We use pnpm in this repo, not npm."},
		{"Never push to main.", "Don't push to main."},
		{"Always squash pull requests.", "Always squash PRs."},
		{"我们用 pnpm。", "我们使用 pnpm。"},
		{"?", "?"},
	},
	Replaces: {
		{"We use Yarn.", "We switched from Yarn to pnpm."},
		{"Always answer in German.", "From now on, reply in English."},
		{"We use zod.", "We don't use zod anymore."},
		{"We use pnpm, not npm.", "We use npm, not pnpm."},
		{"We moved from Jest to Vitest.", "We moved from Vitest to Jest."},
		{"We target Python 3.1.", "We target Python 3.10."},
		{"The API listens on port 80.", "The API listens on port 8080."},
		{"We use Sentry.", "We no longer use Sentry."},
		{"Always use semicolons.", "Never use semicolons."},
		{"Never use semicolons.", "Always use semicolons."},
		{"I like emojis.", "I hate emojis."},
		{"I prefer tabs over spaces.", "I prefer spaces over tabs."},
		{"Always add a changelog entry.", "Stop adding changelog entries."},
		{"We use Jest for tests.", "From now on use Vitest for tests."},
		{"The lease lasts 10 minutes.", "The lease lasts 2 hours."},
		{"Our on-call engineer is Ana.", "Bo is our on-call engineer now."},
		{"The docs site is at docs.a.test.", "Docs are now at help.b.test."},
		{"Our bundler is Parcel.", "We switched to esbuild for bundling."},
		{"Ana owns billing.", "Bo owns billing now."},
		{"Our CDN is Akamai.", "Our CDN is Fastly."},
		{"I prefer pandas for dataframes.", "I prefer Polars for dataframes."},
		{"The API timeout is 15 seconds.", "I got that wrong, the API timeout is 40 seconds."},
		{"We use Graphite for metrics.", "Metrics are in Mimir now, the previous system is off."},
		{"Never let lines go past 80 columns.", "Never let lines go past 110 columns."},
		{"Logs are retained for 14 days.", "Logs are retained for 90 days."},
		{"Uploads are limited to 25 MB.", "Uploads are limited to 200 MB, because videos failed."},
		{"Always run eslint before pushing.", "Run the typecheck before pushing instead."},
	},
	Unsure: {
		{"The site is static.", "The site is bilingual."},
		{"Always open PRs against develop.", "Always open PRs against trunk."},
		{"We use React for the frontend.", "We use TypeScript for the frontend."},
		{"We use Jest for tests.", "We use Vitest for tests."},
		{"We use npm.", "We use pnpm."},
		{"We use Yarn.", "We use pnpm now."},
		{"We deploy to AWS.", "We deploy on Fridays and Mondays now."},
		{"We use lodash.", "Never use lodash in the SDK."},
	},
	Unrelated: {
		{"", "We use pnpm."},
		{"We use pnpm.", "We use Postgres for orders."},
		{"We use Jest.", "We also use Vitest."},
		{"Never push to main.", "Never push to release."},
		{"The iOS app targets version 16.", "The Android app now targets version 34."},
		{"Staging runs on port 80.", "Production now runs on port 443."},
		{"Logs are stored in S3.", "Backups are now stored in GCS."},
		{"Use tabs in Go.", "From now on use spaces in Python."},
		{"We use Postgres for orders.", "We use MongoDB for the catalog now."},
		{"We use Redis for caching.", "We no longer use Redis for sessions."},
		{"Ana owns billing.", "Bo also owns billing now."},
		{"The timeout is 30 seconds.", "The upload timeout is 60 seconds."},
		{"The upload timeout is 60 seconds.", "The timeout is 30 seconds."},
		{"I prefer short functions.", "I prefer detailed commit messages."},
	},
}

func TestCompare(t *testing.T) {
	names := [...]string{"Unrelated", "Same", "Replaces", "Unsure"}
	for want, pairs := range compareCases {
		for _, p := range pairs {
			if got := Compare(p[0], p[1]); got != want {
				t.Errorf("Compare(%q, %q) = %s, want %s", p[0], p[1], names[got], names[want])
			}
		}
	}
}

// Each pair differs in a way that merging or replacing would lose.
func TestCompareKeepsBoth(t *testing.T) {
	for _, p := range [][2]string{
		{"Always run the tests before merging.", "Always run the tests after merging."},
		{"The API depends on the worker.", "The worker depends on the API."},
		{"The API runs on port 80.", "The API now runs with 4 workers."},
		{"We use Redis in production.", "We use Postgres in production."},
		{"The API uses Redis.", "The API uses Postgres."},
		{"We use C.", "We use C++."},
		{"Always rebase.", "Always rebase, unless the branch is shared."},
		{"We deploy to AWS.", "We deploy on Fridays now."},
		{"We use pnpm. Never edit its lockfile.", "We use pnpm."},
		{"Always run the linter before committing.", "From now on, run the tests before committing."},
		{"Always write commit messages in English.", "From now on, write commit messages in the imperative."},
		{"I prefer short functions.", "From now on I want short replies."},
		{"We support Windows.", "We support Linux."},
		{"The billing service is written in Go.", "The billing service now runs on Kubernetes."},
		{"Never use npm.", "Never use yarn."},
		{"Never push to main.", "We deploy from main."},
		{"We use Redis for caching.", "Never use Redis for sessions."},
		{"Releases go out on Tuesdays.", "We are dropping Windows support as of the 3.0 release."},
		{"Staging is at https://preview.shop.test.", "Staging now runs in eu-west-2."},
		{"Always pin GitHub Actions to a commit SHA.", "CI is on GitHub Actions now."},
		{"For uploads, the timeout is 60 seconds.", "For downloads, the timeout is 30 seconds."},
		{"Staging: the port is 80.", "Production: the port is 443."},
		{"The port is 80.", "Production: the port is 443."},
		{"Production: the port is 443.", "The port is 80."},
		{"The timeout is 30 seconds.", "The timeout is 60 seconds, for uploads."},
		{"Never go over 80 columns in Go.", "Never go over 100 columns in Rust."},
		{"We decided to drop jQuery from the shop.", "We decided to drop Bootstrap from the shop."},
		{"We use Postgres.", "We use Postgres since the move, and never MySQL."},
		{"The default branch is trunk.", "Prefix branch names with the ticket."},
		{"Our API is behind Cloudflare.", "Our API is versioned by header (X-Version)."},
	} {
		if got := Compare(p[0], p[1]); got == Same || got == Replaces {
			t.Errorf("Compare(%q, %q) = %d", p[0], p[1], got)
		}
	}
}

func shareTopic(a, b string) bool {
	keys := Topics(a)
	return slices.ContainsFunc(Topics(b), func(key string) bool { return slices.Contains(keys, key) })
}

// The labelled statements were written apart, so nearly all pairs of them must
// stand side by side, and their topics must spare most comparisons.
func TestStatementsOfTheSetsCoexist(t *testing.T) {
	var texts []string
	for _, path := range sets(t, "extraction") {
		for _, turn := range load[turn](t, path) {
			for _, s := range Read(turn.User) {
				texts = append(texts, s.Text)
			}
		}
	}
	topics := make([][]string, len(texts))
	for i, text := range texts {
		topics[i] = Topics(text)
	}
	var pairs, compared, hidden int
	for i, older := range texts {
		for j, newer := range texts {
			if pairs++; i == j || !slices.ContainsFunc(topics[i], func(key string) bool { return slices.Contains(topics[j], key) }) {
				continue
			}
			if compared++; Compare(older, newer) == Replaces {
				hidden++
				t.Logf("%q is replaced by %q", older, newer)
			}
		}
	}
	t.Logf("%d pairs, %d share a topic, %d replace", pairs, compared, hidden)
	if compared*20 > pairs || hidden*1000 > pairs {
		t.Error("want at most 1 pair in 20 to share a topic, and 1 in 1000 to replace")
	}
}
