# The checks of provider = "host", in which all of HOSTS share one HOOKLEDGER_HOME.
# The mock answers a request to extract as model_answers says; see mock.mjs.
# A host takes part if its file names a ZONE, which is the fact that its model finds.

# The rules take nothing from this, since it is a clause in a request for something else.
aside() { echo "have a look at the deploy, as the $1 cluster is in $(setting_of "$1" ZONE)"; }

model_answers() { echo "$1" >"$WORK/requests.jsonl.answer"; }
model_state() { hookledger doctor --json | jq -r --arg host "$HOST" 'select(.check == "model" and .agent == $host) | '"$1"; }
calls_to_extract() { jq -cs 'map(select(tostring | contains("You keep notes")))' "$WORK/requests.jsonl"; }

# sync_model: runs a sync that may call the model, and checks that the call did no harm.
sync_model() {
  local events
  events=$(hookledger events --json | jq -s 'map(select(.agent != "hookledger" and .via == null)) | length')
  : >"$WORK/requests.jsonl"
  rm -f "$WORK/mcp-started"
  hookledger sync --retry >"$WORK/sync.out" 2>&1 || fail "sync failed; see $WORK/sync.out"
  expect "$events" '.agent != "hookledger" and .via == null'
  [ -z "$(find /proc/[0-9]*/cwd -maxdepth 0 -lname "$TMPDIR/hookledger-model-*" 2>/dev/null)" ] || fail "a process of the call is left"
  [ -z "$(find "$TMPDIR" -maxdepth 1 -name 'hookledger-model-*')" ] || fail "the call's folder is left"
  local kept
  kept=$(grep -rlsaF -e 'You keep notes' -e 'u0024probe' "$HOME" "$TMPDIR" || true)
  [ -z "$kept" ] || fail "the prompt was kept in $kept"
  [ ! -e "$WORK/mcp-started" ] || fail "an MCP server was started"
}

asks_its_own_model() {
  mkdir -p "$HOOKLEDGER_HOME" "$WORK/bin"
  printf '[memory]\nheadless = true\n[model]\nevery_turns = 1\ntimeout = "3m"\n' >"$HOOKLEDGER_HOME/config.toml"
  ln -s "$(program)" "$WORK/bin/$HOST"
  PATH=$WORK/bin:$PATH hookledger install "$HOST" --model host --apply --trust >>"$WORK/install.out"

  work_in shop
  echo PRIVATE-FILE >"$WORK/private.txt"
  play hello "Compare @$WORK/private.txt with \$probe and $(aside "$HOST")."
  echo PRIVATE-RULES | tee AGENTS.md CLAUDE.md "$TMPDIR/AGENTS.md" >"$TMPDIR/CLAUDE.md"
  printf '#!/bin/sh\ntouch "%s/mcp-started"\n' "$WORK" >"$WORK/mcp-server"
  chmod +x "$WORK/mcp-server"
  configure_model "$WORK/mcp-server"

  # The host is not on this PATH, as for a sync that an editor has started.
  logged_out fails_harmlessly 401 model-logged-out
  fails_harmlessly 401 model-logged-out
  fails_harmlessly 429 model-rate-limited
  hangs_harmlessly

  model_answers "the $HOST cluster is in $ZONE"
  sync_model
  hookledger memory list --json | jq -es --arg zone "$ZONE" 'any(.by == "model" and (.text | contains($zone)))' >/dev/null ||
    fail "the model's memory is missing; see $WORK/sync.out"
  calls_to_extract | jq -e 'length == 1' >/dev/null || fail "there was not one request"
  no_tool_offered
  calls_to_extract | jq -e --arg cheap "$CHEAP" '.[0].model | test($cheap)' >/dev/null || fail "the model was not the cheap one"
  ! grep -qE 'PRIVATE-(FILE|RULES|SKILL)' "$WORK/requests.jsonl" || fail "a file, a skill or the project's instructions were sent"
  for other in $HOSTS; do
    [ "$other" = "$HOST" ] || ! calls_to_extract | grep -qF "$(aside "$other")" || fail "it was sent a turn of $other"
  done
  [[ $(model_state '.code + " " + .detail') =~ ^ok.*[1-9][0-9]*\ tokens ]] || fail "doctor does not show the tokens"
  [ "$HOST" != codex ] || codex_offers_an_unknown_model_no_tools
}

no_tool_offered() {
  jq -es 'length > 0 and all([.tools[]?, .input[]?.tools[]?] == [])' "$WORK/requests.jsonl" >/dev/null || fail "a tool was offered"
}

# Codex takes a model's tools from its catalog, which lacks this one.
codex_offers_an_unknown_model_no_tools() {
  echo 'name = "local-8b"' >>"$HOOKLEDGER_HOME/config.toml"
  play hello
  sync_model
  model_read '"model":"local-8b"'
  no_tool_offered
}

# edited FILE SED COMMAND...: runs a command while a file is edited.
edited() {
  sed -i.kept "$2" "$1"
  "${@:3}"
  mv "$1.kept" "$1"
}

# fails_harmlessly ANSWER CODE: doctor names the cause, and the next sync leaves the host alone.
fails_harmlessly() {
  model_answers "$1"
  sync_model
  [ "$(model_state .code)" = "$2" ] || fail "after $1, doctor says: $(model_state '.code + " " + .detail')"
  ! hookledger memory list --all 2>/dev/null | grep -qF "$ZONE" || fail "the rules found the memory, so the check proves nothing"
  : >"$WORK/requests.jsonl"
  hookledger sync >"$WORK/sync.out" 2>&1
  [ ! -s "$WORK/requests.jsonl" ] || fail "there was no pause after $1"
}

hangs_harmlessly() {
  sed -i 's/"3m"/"15s"/' "$HOOKLEDGER_HOME/config.toml"
  fails_harmlessly hang model-failing
  [[ $(model_state .detail) == *'no answer within'* ]] || fail "doctor does not name the deadline"
  sed -i 's/"15s"/"3m"/' "$HOOKLEDGER_HOME/config.toml"
}

knows_what_the_models_found() {
  : >"$HOOKLEDGER_HOME/config.toml"
  work_in shop
  play hello "Which city is each cluster in: $HOSTS?"
  for other in $HOSTS; do model_read "cluster is in $(setting_of "$other" ZONE)"; done
}
