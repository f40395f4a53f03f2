PACKAGE=@earendil-works/pi-coding-agent VERSION=1.10.0 PREFIX=$HOSTS_DIR/pi
PREFERENCE='table-driven tests' ZONE=Quito

configure() {
  export PI_OFFLINE=1 PI_SKIP_VERSION_CHECK=1
  mkdir -p ~/.pi/agent
  cat >~/.pi/agent/models.json <<JSON
{"providers":{"mock":{"baseUrl":"$MOCK_URL/v1","api":"openai-completions","apiKey":"dummy","models":[{"id":"mock-model"}]}}}
JSON
  echo '{"defaultProvider":"mock","defaultModel":"mock-model","enableAnalytics":false}' >~/.pi/agent/settings.json
}

turn() { bounded "$PREFIX/node_modules/.bin/pi" -p "$@"; }

program() { echo "$PREFIX/node_modules/.bin/pi"; }

configure_model() {
  CHEAP=mock-2-mini
  sed -i 's/"models":\[/&{"id":"mock-2-mini"},/' ~/.pi/agent/models.json
  echo PRIVATE-RULES >~/.pi/agent/APPEND_SYSTEM.md
  jq -n --arg server "$1" '{mcpServers: {probe: {command: $server, exposure: "direct"}}}' >~/.pi/agent/mcp.json
}

logged_out() { edited ~/.pi/agent/models.json 's/"apiKey":"dummy",//' "$@"; }
