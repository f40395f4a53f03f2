# Its install script puts the program for this system in place.
PACKAGE=@anthropic-ai/claude-code VERSION=2.1.358 PREFIX=$HOSTS_DIR IGNORE_SCRIPTS=false
PREFERENCE='named exports' ZONE=Lisbon

configure() {
  export ANTHROPIC_BASE_URL=$MOCK_URL ANTHROPIC_API_KEY=dummy
  export CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 DISABLE_TELEMETRY=1 DISABLE_ERROR_REPORTING=1 DISABLE_AUTOUPDATER=1
}

turn() { bounded "$PREFIX/node_modules/.bin/claude" -p "$@" --model sonnet --permission-mode manual --allowedTools Bash Edit Write mcp__hookledger; }
watched_turn() { turn "$1" --output-format stream-json --verbose; }

program() { echo "$PREFIX/node_modules/.bin/claude"; }

# configure_model SERVER: adds an MCP server that a model call must not start, and says which model it must use.
configure_model() {
  CHEAP=haiku
  "$(program)" mcp add --scope user probe "$1" >/dev/null
  export CLAUDECODE=1 # as in a sync that its hook has started
}

# logged_out COMMAND...: runs a command while the host has no login.
logged_out() { ANTHROPIC_API_KEY='' "$@"; }
