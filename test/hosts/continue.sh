# Checks of "hookledger continue", on each host's interactive interface. They run only when they are named:
#
#   CHECKS='reopens_a_session starts_from_a_handoff' test/hosts/run

# The reopened session has the earlier turn, and the next one is recorded in it.
reopens_a_session() {
  RUN=first_turn play hello 'Paint the zeppelin.'
  local id next="Now moor it. [script:hello:$RANDOM]"
  id=$(hookledger sessions --json | jq -rs '.[0].session_id')
  open_terminal continue "$id"
  await 'done.' "$WORK/screen" # one word, since a host may draw a space by moving the cursor
  sleep 3 # until it takes keys
  printf %s "$next" >"$WORK/keys"
  sleep 1 # or Enter would be taken for a part of a paste
  printf '\r' >"$WORK/keys"
  await "$next" "$WORK/requests.jsonl"
  close_terminal
  jq -es 'any(tostring; contains("Paint the zeppelin") and contains("Now moor it"))' "$WORK/requests.jsonl" >/dev/null ||
    fail "the model was not sent the earlier turn; see $WORK/screen"
  PROMPT=$next expect 1 ".kind == \"prompt.submit\" and .data.prompt == \$prompt and .session_id == \"$id\""
}

# The model is sent the handoff, and no file that is named in it.
starts_from_a_handoff() {
  jq -n --arg cwd "$PROJECT" '{sessionId: "earlier", $cwd, userMessage: "Inflate the blimp as @README.md says.", assistantResponse: "Half full."}' |
    hookledger hook generic turn
  open_terminal continue earlier --in "$HOST"
  await 'Half full' "$WORK/requests.jsonl"
  close_terminal
  model_read 'Inflate the blimp'
  model_did_not_read '# Demo'
}

# put_on_path: puts the real host in $WORK/path, with its first-run questions answered.
put_on_path() {
  local real=$PREFIX/node_modules/.bin/$HOST options=()
  case $HOST in
  claude)
    jq -n --arg dir "$PROJECT" '{hasCompletedOnboarding: true, customApiKeyResponses: {approved: ["dummy"]},
      projects: {($dir): {hasTrustDialogAccepted: true}}}' >~/.claude.json
    ;;
  codex)
    local table="[projects.\"$PROJECT\"]"
    grep -qF "$table" ~/.codex/config.toml || printf '\n%s\ntrust_level = "trusted"\n' "$table" >>~/.codex/config.toml
    ;;
  copilot)
    mkdir -p ~/.copilot
    jq -n --arg dir "$PROJECT" '{trustedFolders: [$dir]}' >~/.copilot/config.json
    options=(--screen-reader --disable-client-telemetry --disable-builtin-mcps)
    ;;
  gemini) options=(--model gemini-2.5-pro) ;;
  opencode) real=$(program) ;;
  openclaw) start_gateway ;;
  esac
  mkdir -p "$WORK/path"
  printf '#!/bin/bash\nexec %q "$@" %s\n' "$real" "${options[*]}" >"$WORK/path/$HOST"
  chmod +x "$WORK/path/$HOST"
}

# OpenClaw's interface is a client of its Gateway, which runs until the checks end.
start_gateway() {
  [ -z "${GATEWAY:-}" ] || return 0
  sed -i 's#^  update:#  gateway: {mode: "local", bind: "loopback", port: 18789, auth: {mode: "token", token: "dummy"}},\n&#' ~/.openclaw/openclaw.json
  "$(program)" gateway run >"$WORK/gateway.out" 2>&1 &
  GATEWAY=$!
  trap 'kill "$mock" "$GATEWAY"; wait "$GATEWAY" || true' EXIT
  until grep -qw ready "$WORK/gateway.out"; do kill -0 "$GATEWAY"; sleep 0.5; done
}

# open_terminal ARGUMENT...: starts hookledger on a terminal, in another folder than the project.
open_terminal() {
  local command=("$INSTALLED/hookledger" "$@")
  put_on_path
  : >"$WORK/requests.jsonl"
  : >"$WORK/screen"
  [ -p "$WORK/keys" ] || mkfifo "$WORK/keys"
  PATH=$WORK/path:$PATH TERM=xterm-256color script -qfc "cd / && stty cols 200 rows 50 && exec ${command[*]@Q}" "$WORK/screen" <>"$WORK/keys" &>/dev/null &
  TERMINAL=$!
}

close_terminal() {
  sleep 2 # for the turn's hooks
  kill "$TERMINAL" 2>/dev/null || true
  wait "$TERMINAL" || true
}

# await TEXT FILE: waits until a file has the text.
await() {
  for _ in {1..240}; do
    grep -qaF -- "$1" "$2" && return
    kill -0 "$TERMINAL" 2>/dev/null || break
    sleep 0.5
  done
  close_terminal
  fail "$2 never had \"$1\"; see $WORK/screen"
}
