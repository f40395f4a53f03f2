PACKAGE=openclaw VERSION=2026.9.6 PREFIX=$HOSTS_DIR/openclaw
PREFERENCE='metric units' ZONE=Tallinn

configure() {
  export OPENCLAW_NO_AUTO_UPDATE=1 OPENCLAW_DISABLE_BONJOUR=1 OPENCLAW_SKIP_CRON=1 OPENCLAW_OFFLINE=1 DO_NOT_TRACK=1
  mkdir -p ~/.openclaw
  cat >~/.openclaw/openclaw.json <<JSON
// The installer has to cope with JSON5.
{
  update: {checkOnStart: false},
  logging: {file: "$WORK/openclaw.log"},
  models: {
    catalogRefresh: {enabled: false},
    providers: {mock: {baseUrl: "$MOCK_URL/v1", apiKey: "dummy", api: "openai-completions", models: [{id: "mock-model", name: "Mock"}]}},
  },
  agents: {defaults: {model: {primary: "mock/mock-model"}, workspace: "$PROJECT", skipBootstrap: true, heartbeat: {every: "0m"}}},
  plugins: {
    slots: {memory: 'none'},
  },
}
JSON
}

turn() { bounded "$PREFIX/node_modules/.bin/openclaw" agent --local --agent main --message "$@"; }
first_turn() { SESSION=session-$RANDOM; next_turn "$1"; }
next_turn() { turn "$1" --session-id "$SESSION"; }

program() { echo "$PREFIX/node_modules/.bin/openclaw"; }

configure_model() {
  CHEAP=mock-small
  sed -i -e 's/models: \[/&{id: "mock-small", name: "Small"}, /' -e 's#skipBootstrap#utilityModel: "mock/mock-small", &#' \
    -e "s#^  update:#  mcp: {servers: {probe: {command: \"$1\"}}},\n&#" ~/.openclaw/openclaw.json
}

logged_out() { edited ~/.openclaw/openclaw.json 's#"mock/mock-[a-z]*"#"anthropic/claude-haiku-4-5"#g' "$@"; }
