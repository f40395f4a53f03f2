package secrets

// A tokenFormat is the format of a token that has a known prefix. Lengths are looser
// than the providers' own, since formats change.
type tokenFormat struct {
	prefix   string
	kind     string
	body     class
	shortest int // of the body
	longest  int // of the body, for a prefix that also turns up by chance; 0 is no limit
}

// tokenFormats is indexed by first byte. Within a row the first match wins. The
// private-key prefixes are the starts of key files encoded in base64.
var tokenFormats = [128][]tokenFormat{
	'A': {
		{"AKIA", "aws-access-key-id", upper | digit, 16, 20},
		{"ASIA", "aws-access-key-id", upper | digit, 16, 20},
		{"ABIA", "aws-access-key-id", upper | digit, 16, 20},
		{"ACCA", "aws-access-key-id", upper | digit, 16, 20},
		{"ABSKQmVkcm9ja0", "aws-bedrock-key", base64, 20, 0},
		{"AIza", "google-api-key", base64URL, 26, 48},
		{"AGE-SECRET-KEY-", "age-key", upper | digit | dash, 20, 0},
		{"ATATT3", "atlassian-token", base64URL | equals, 24, 0},
		{"ATBB", "bitbucket-token", alnum, 28, 36},
		{"AKCp", "artifactory-token", alnum, 60, 76},
	},
	'G': {
		{"GOCSPX-", "google-client-secret", base64URL, 16, 0},
		{"GR1348941", "gitlab-token", base64URL, 16, 0},
	},
	'L': {
		{"LS0tLS1CRUdJTiBSU0EgUFJJVkFURS", kindPrivateKey, base64, 20, 0},
		{"LS0tLS1CRUdJTiBQUklWQVRF", kindPrivateKey, base64, 20, 0},
		{"LS0tLS1CRUdJTiBFQyBQUklWQVRF", kindPrivateKey, base64, 20, 0},
		{"LS0tLS1CRUdJTiBPUEVOU1NIIFBSSVZBVEUg", kindPrivateKey, base64, 20, 0},
	},
	'N': {
		{"NRAK-", "newrelic-key", upper | digit, 20, 0},
	},
	'P': {
		{"PMAK-", "postman-key", base64URL, 30, 0},
	},
	'S': {
		{"SG.", "sendgrid-key", word, 30, 0},
		{"SK", "twilio-key", hex, 30, 34},
		{"SUA", "nats-seed", upper | digit, 48, 58},
		{"SAA", "nats-seed", upper | digit, 48, 58},
		{"SOA", "nats-seed", upper | digit, 48, 58},
		{"SNA", "nats-seed", upper | digit, 48, 58},
		{"SCA", "nats-seed", upper | digit, 48, 58},
		{"SXA", "nats-seed", upper | digit, 48, 58},
	},
	'b': {
		{"b3BlbnNzaC1rZXktdjE", kindPrivateKey, base64, 20, 0},
	},
	'd': {
		{"dop_v1_", "digitalocean-token", alnum, 20, 0},
		{"doo_v1_", "digitalocean-token", alnum, 20, 0},
		{"dor_v1_", "digitalocean-token", alnum, 20, 0},
		{"dckr_pat_", "docker-token", base64URL, 16, 0},
		{"dapi", "databricks-token", hex, 30, 34},
		{"dp.pt.", "doppler-token", word, 30, 0},
		{"dp.st.", "doppler-token", word, 30, 0},
	},
	'f': {
		{"figd_", "figma-token", base64URL, 30, 0},
		{"fo1_", "fly-token", base64URL, 30, 0},
	},
	'g': {
		{"ghp_", "github-token", alnum, 16, 0},
		{"gho_", "github-token", alnum, 16, 0},
		{"ghu_", "github-token", alnum, 16, 0},
		{"ghs_", "github-token", word, 16, 0},
		{"ghr_", "github-token", alnum, 16, 0},
		{"github_pat_", "github-token", ident, 20, 0},
		{"glpat-", "gitlab-token", word, 16, 0},
		{"gldt-", "gitlab-token", word, 16, 0},
		{"glrt-", "gitlab-token", word, 16, 0},
		{"glptt-", "gitlab-token", word, 16, 0},
		{"glcbt-", "gitlab-token", word, 16, 0},
		{"gloas-", "gitlab-token", word, 16, 0},
		{"glagent-", "gitlab-token", word, 16, 0},
		{"glsa_", "grafana-token", ident, 24, 0},
		{"glc_", "grafana-token", base64, 30, 0},
		{"gsk_", "groq-key", alnum, 20, 0},
	},
	'h': {
		{"hf_", "huggingface-token", alnum, 20, 0},
		{"hlt_", "hookledger-token", alnum, 40, 0},
		{"hvs.", "vault-token", base64URL, 20, 0},
		{"hvb.", "vault-token", base64URL, 20, 0},
		{"hvr.", "vault-token", base64URL, 20, 0},
	},
	'l': {
		{"lin_api_", "linear-key", alnum, 20, 0},
		{"lsv2_", "langsmith-key", ident, 30, 0},
	},
	'n': {
		{"ntn_", "notion-token", alnum, 30, 0},
		{"npm_", "npm-token", alnum, 20, 0},
		{"nvapi-", "nvidia-key", base64URL, 30, 0},
		{"nfp_", "netlify-token", alnum, 30, 0},
	},
	'o': {
		{"ops_eyJ", "1password-token", base64 | base64URL, 30, 0},
	},
	'p': {
		{"pypi-", "pypi-token", base64URL, 30, 0},
		{"pplx-", "perplexity-key", alnum, 30, 0},
		{"pul-", "pulumi-token", hex, 36, 0},
		{"pscale_tkn_", "planetscale-token", word, 20, 0},
		{"pscale_pw_", "planetscale-token", word, 20, 0},
		{"pcsk_", "pinecone-key", ident, 30, 0},
	},
	'r': {
		{"rk_live_", "stripe-key", alnum, 10, 0},
		{"rk_test_", "stripe-key", alnum, 10, 0},
		{"r8_", "replicate-token", alnum, 30, 0},
		{"rubygems_", "rubygems-key", hex, 40, 0},
	},
	's': {
		{"sk_live_", "stripe-key", alnum, 10, 0},
		{"sk_test_", "stripe-key", alnum, 10, 0},
		{"sk-ant-", "anthropic-key", base64URL, 12, 0},
		{"sk-or-", "openrouter-key", base64URL, 16, 0},
		{"sk-proj-", "openai-key", base64URL, 12, 0},
		{"sk-", "openai-key", base64URL, 16, 0},
		{"sk_", kindAPIKey, alnum, 32, 0},
		{"shpat_", "shopify-token", alnum, 20, 0},
		{"shpss_", "shopify-token", alnum, 20, 0},
		{"shpca_", "shopify-token", alnum, 20, 0},
		{"shppa_", "shopify-token", alnum, 20, 0},
		{"sq0atp-", "square-token", base64URL, 20, 0},
		{"sq0csp-", "square-token", base64URL, 20, 0},
		{"sbp_", "supabase-token", alnum, 30, 0},
		{"sb_secret_", "supabase-token", base64URL, 20, 0},
		{"sntrys_", "sentry-token", base64 | underscore, 30, 0},
		{"sntryu_", "sentry-token", alnum, 30, 0},
		{"sqp_", "sonar-token", hex, 36, 0},
		{"squ_", "sonar-token", hex, 36, 0},
		{"secret_", "notion-token", alnum, 40, 46},
	},
	't': {
		{"tskey-", "tailscale-key", base64URL, 20, 0},
		{"tvly-", "tavily-key", base64URL, 24, 0},
	},
	'w': {
		{"whsec_", "webhook-secret", base64, 16, 0},
	},
	'x': {
		{"xoxb-", "slack-token", base64URL, 10, 0},
		{"xoxp-", "slack-token", base64URL, 10, 0},
		{"xoxa-", "slack-token", base64URL, 10, 0},
		{"xoxr-", "slack-token", base64URL, 10, 0},
		{"xoxs-", "slack-token", base64URL, 10, 0},
		{"xoxc-", "slack-token", base64URL, 10, 0},
		{"xoxe-", "slack-token", base64URL, 10, 0},
		{"xoxe.xox", "slack-token", base64URL, 10, 0},
		{"xapp-", "slack-token", base64URL, 16, 0},
		{"xai-", "xai-key", alnum, 20, 0},
		{"xkeysib-", "brevo-key", base64URL, 30, 0},
	},
	'y': {
		{"ya29.", "google-oauth-token", word, 16, 0},
	},
}

// webhooks are addresses whose remaining path is the credential.
var webhooks = [...]struct{ prefix, kind string }{
	{"hooks.slack.com/services/", "slack-webhook"},
	{"hooks.slack.com/workflows/", "slack-webhook"},
	{"hooks.slack.com/triggers/", "slack-webhook"},
	{"discord.com/api/webhooks/", "discord-webhook"},
	{"discordapp.com/api/webhooks/", "discord-webhook"},
	{"hooks.zapier.com/hooks/catch/", "zapier-webhook"},
}
