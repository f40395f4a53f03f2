PACKAGE=opencode-ai VERSION=1.19.5 PREFIX=$HOSTS_DIR/opencode
PREFERENCE='structured logging' ZONE=Nairobi

configure() {
  export OPENCODE_DISABLE_AUTOUPDATE=1 OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_DISABLE_LSP_DOWNLOAD=1 \
    OPENCODE_DISABLE_DEFAULT_PLUGINS=1 npm_config_offline=true
  mkdir -p ~/.config/opencode
  cat >~/.config/opencode/opencode.json <<JSON
{"autoupdate":false,"share":"disabled","model":"mock/mock-model","enabled_providers":["mock"],
 "provider":{"mock":{"npm":"@ai-sdk/openai-compatible","options":{"baseURL":"$MOCK_URL/v1","apiKey":"dummy"},"models":{"mock-model":{}}}}}
JSON
}

program() {
  local programs=("$PREFIX"/node_modules/opencode-linux-*/bin/opencode)
  echo "${programs[0]}"
}

turn() { bounded "$(program)" run "$@"; }

configure_model() {
  CHEAP=mock-2-mini
  local config=~/.config/opencode/opencode.json
  jq --arg server "$1" '.provider.mock.models["mock-2-mini"] = {} | .mcp.probe = {type: "local", command: [$server]}' "$config" >"$WORK/config.json"
  cp "$WORK/config.json" "$config"
}

logged_out() { edited ~/.config/opencode/opencode.json 's#"mock/mock-model"#"anthropic/claude-haiku-4-5"#' "$@"; }
# "opencode run" draws no toast, so a plugin prints those that its server announces.
watched_turn() {
  cat >~/.config/opencode/plugins/toasts.js <<'JS'
export const Toasts = async () => ({
  event: async ({ event }) => event.type === "tui.toast.show" && console.error(event.properties.message),
});
JS
  turn "$1"
}
