# Checks of "hookledger continue", on each host's interactive interface. They run only when they are named:
#
#   CHECKS='reopens_a_session starts_from_a_handoff' test/hosts/run

# The reopened session has the earlier turn, and the next one is recorded in it.
reopens_a_session() {
  RUN=first_turn play hello 'Paint the zeppelin.'
  local id next="Now moor it. [script:hello:$RANDOM]"
  id=$(hookledger sessions --json | jq -rs '.[0].session_id')
  stand_in "$next"
  on_terminal "$next" continue "$id"
  jq -es 'any(tostring; contains("Paint the zeppelin") and contains("Now moor it"))' "$WORK/requests.jsonl" >/dev/null ||
    fail "the model was not sent the earlier turn; see $WORK/screen"
  PROMPT=$next expect 1 ".kind == \"prompt.submit\" and .data.prompt == \$prompt and .session_id == \"$id\""
}

starts_from_a_handoff() {
  jq -n --arg cwd "$PROJECT" '{sessionId: "earlier", cwd: $cwd, userMessage: "Inflate the blimp, and ask @README.md how.", assistantResponse: "Half full."}' |
    hookledger hook generic turn
  stand_in
  on_terminal 'Half full' continue earlier --in "$HOST"
  model_read 'Inflate the blimp'
  model_did_not_read '# Demo'
}

# stand_in [PROMPT]: puts the real host on the PATH. It passes on its arguments as they are, and adds
# what spares a person's typing: the answers to first-run questions, and a prompt.
stand_in() {
  local real=$PREFIX/node_modules/.bin/$HOST options=() prompt_flag=()
  case $HOST in
  claude)
    jq -n --arg dir "$PROJECT" '{hasCompletedOnboarding: true, customApiKeyResponses: {approved: ["dummy"]},
      projects: {($dir): {hasTrustDialogAccepted: true}}}' >~/.claude.json
    ;;
  codex) grep -qF "[projects.\"$PROJECT\"]" ~/.codex/config.toml || printf '\n[projects."%s"]\ntrust_level = "trusted"\n' "$PROJECT" >>~/.codex/config.toml ;;
  copilot)
    jq -n --arg dir "$PROJECT" '{trustedFolders: [$dir]}' >~/.copilot/config.json
    options=(--screen-reader --disable-client-telemetry --disable-builtin-mcps) prompt_flag=(-i)
    ;;
  gemini) options=(--model gemini-2.5-pro) prompt_flag=(-i) ;;
  qwen) prompt_flag=(-i) ;;
  opencode) real=$(program) prompt_flag=(--prompt) ;;
  openclaw) options=(--local) prompt_flag=(--message) ;;
  esac
  [ $# = 0 ] || options+=("${prompt_flag[@]}" "$1")
  mkdir -p "$WORK/path"
  printf '#!/bin/bash\nexec %q "$@" %s\n' "$real" "${options[*]@Q}" >"$WORK/path/$HOST"
  chmod +x "$WORK/path/$HOST"
}

# on_terminal TEXT ARGUMENT...: runs hookledger on a terminal, from another folder, until the model has been sent TEXT.
on_terminal() {
  local text=$1 command=("$INSTALLED/hookledger" "${@:2}") terminal
  : >"$WORK/requests.jsonl"
  [ -p "$WORK/keys" ] || mkfifo "$WORK/keys"
  (cd / && PATH=$WORK/path:$PATH TERM=xterm-256color exec script -qfc "stty cols 200 rows 50; exec ${command[*]@Q}" "$WORK/screen" <>"$WORK/keys" &>/dev/null) &
  terminal=$!
  for _ in {1..240}; do
    grep -qF -- "$text" "$WORK/requests.jsonl" || ! kill -0 "$terminal" 2>/dev/null || sleep 0.5
  done
  sleep 2 # for the turn's hooks
  kill "$terminal" 2>/dev/null || true
  wait "$terminal" || true
  grep -qF -- "$text" "$WORK/requests.jsonl" || fail "the model was not sent \"$text\"; see $WORK/screen"
}
