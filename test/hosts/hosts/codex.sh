PACKAGE=@openai/codex VERSION=0.177.3 PREFIX=$HOSTS_DIR
PREFERENCE='tabs for indentation' ZONE=Osaka

configure() {
  export MOCK_API_KEY=dummy
  mkdir -p ~/.codex
  cat >~/.codex/config.toml <<TOML
model = "gpt-6.3-astra"
model_provider = "mock"
check_for_update_on_startup = false

[model_providers.mock]
name = "mock"
base_url = "$MOCK_URL/v1"
wire_api = "responses"
env_key = "MOCK_API_KEY"

[analytics]
enabled = false

[feedback]
enabled = false

[features]
plugins = false
apps = false
daemon_auto_start = false
daemon_updates = false
TOML
}

turn() { bounded "$PREFIX/node_modules/.bin/codex" exec --sandbox danger-full-access "$@"; }
watched_turn() { node "$SUITE/codex-turn.mjs" "$(program)" "$1"; }
next_turn() { turn resume --last "$1"; }

program() { echo "$PREFIX/node_modules/.bin/codex"; }

configure_model() {
  CHEAP=luna
  printf '\n[mcp_servers."my-probe"]\ncommand = "%s"\n' "$1" >>~/.codex/config.toml
  mkdir -p ~/.codex/skills/probe
  printf -- '---\nname: probe\ndescription: PRIVATE-SKILL\n---\nPRIVATE-SKILL\n' >~/.codex/skills/probe/SKILL.md
}

logged_out() { edited ~/.codex/config.toml 's/^env_key.*/requires_openai_auth = true/' "$@"; }
