PACKAGE=@github/copilot VERSION=1.0.102 PREFIX=$HOSTS_DIR
PREFERENCE='squash merges'

configure() {
  export COPILOT_OFFLINE=true COPILOT_AUTO_UPDATE=false COPILOT_MODEL=gpt-4.1
  export COPILOT_PROVIDER_TYPE=openai COPILOT_PROVIDER_BASE_URL=$MOCK_URL/v1 COPILOT_PROVIDER_API_KEY=dummy
}

turn() { bounded "$PREFIX/node_modules/.bin/copilot" -p "$@" --allow-all-tools --disable-client-telemetry --disable-builtin-mcps; }

# Only its interactive interface shows a notice, so this runs that on a terminal until it has.
watched_turn() {
  local screen=$WORK/screen
  mkdir -p ~/.copilot
  jq -n --arg dir "$PROJECT" '{trustedFolders: [$dir]}' >~/.copilot/config.json
  {
    for _ in {1..120}; do grep -qs 'Undo:' "$screen" || sleep 0.5; done
    printf '/exit'
    sleep 1
    printf '\r'
  } | COPILOT=$PREFIX/node_modules/.bin/copilot TEXT=$1 TERM=xterm timeout 90 script -qfc \
    'stty cols 400 rows 50; exec "$COPILOT" -i "$TEXT" --screen-reader --allow-all-tools --disable-client-telemetry --disable-builtin-mcps' "$screen" || return
  # The screen has the reply only in the pieces in which it was drawn.
  jq -r 'select(.type == "assistant.message").data.content' "$(ls -t ~/.copilot/session-state/*/events.jsonl | head -1)"
}
