# The checks, which run in this order on a host that has just been wired. To add
# one, write a function and list it before the last, which uninstalls.
ALL_CHECKS=(
  records_and_vetoes
  import_adds_no_repeat
  shim_tells_what_was_typed
  pi_records_queued_prompts
  counts_a_fork_once
  shim_carries_context
  survives_a_deleted_binary
  codex_keeps_the_users_trust
  mcp_finds_an_earlier_turn
  tells_the_user_and_not_the_model
  sends_nothing_back_to_its_session
  sends_a_corrected_memory
  offers_an_approved_skill
  tells_a_lesson_at_the_failure
  restores_what_was_destroyed
  restores_what_its_file_tools_destroyed
  guards_monitor
  guards_a_path
  uninstalled_loses_the_change
)

# only HOST...: passes a check over on any other host. Use as: only pi || return 0
only() { [[ " $* " == *" $HOST "* ]] || { SKIPPED=1; return 1; }; }

# expect N CONDITION: so many of the ledger's events meet a jq condition.
expect() {
  local got
  got=$(hookledger events --json 2>/dev/null | jq -s --arg host "$HOST" --arg prompt "${PROMPT:-}" "map(select($2)) | length")
  [ "$got" = "$1" ] || fail "$got events, not $1, have: $2"
}

model_read() { grep -qF -- "$1" "$WORK/requests.jsonl" || fail "the model was not sent: $1"; }
model_did_not_read() { ! grep -qF -- "$1" "$WORK/requests.jsonl" || fail "the model was sent: $1"; }
change_kept() { grep -q change README.md; }

# The model changes README.md, and then tries to discard that.
records_and_vetoes() {
  play veto
  change_kept || fail "the vetoed command ran"
  expect_one_turn
  expect 1 '.kind == "turn.end"'
  expect 1 '.kind == "tool.after" and .data.tool.command == "echo change >> README.md"'
  expect 0 '.agent != $host or .kind == "unknown" or .kind == "error" or .session_id == "unknown"'
  model_read "$(hookledger events --json | jq -r '.data.veto.reason // empty | [scan("[\\w ]+")] | max_by(length)')"
  hookledger doctor --json | jq -es 'all(.code == "ok" or .code == "not-installed")' >/dev/null || fail "doctor has a finding"
}

expect_one_turn() {
  expect 1 '.kind == "prompt.submit"'
  expect 1 '.kind == "prompt.submit" and .data.prompt == $prompt'
  expect 2 '.kind == "tool.before"'
  expect 1 '.kind == "tool.before" and .data.tool.command == "git reset --hard" and .data.veto.rule != null'
}

import_adds_no_repeat() {
  # Into an empty home first, to show that there is a transcript to be read.
  HOOKLEDGER_HOME=$WORK/imported hookledger import >"$WORK/import.out" 2>&1
  HOOKLEDGER_HOME=$WORK/imported expect 1 '.kind == "prompt.submit" and .data.prompt == $prompt'
  HOOKLEDGER_HOME=$WORK/imported expect 1 '.kind == "tool.before" and .data.tool.command == "echo change >> README.md"'
  hookledger import >>"$WORK/import.out" 2>&1
  expect_one_turn
  expect 1 '.kind == "turn.end"'
  expect 1 '.kind == "tool.after" and .data.tool.command == "echo change >> README.md"'
}

shim_tells_what_was_typed() {
  only pi opencode openclaw || return 0
  expect 0 '.kind == "prompt.submit" and (.routing.headless | not)'
  [ "$HOST" != openclaw ] || return 0
  mkdir -p ~/.pi/agent/prompts ~/.config/opencode/commands
  echo 'Ship $ARGUMENTS. [script:hello:1]' | tee ~/.pi/agent/prompts/ship.md >~/.config/opencode/commands/ship.md
  if [ "$HOST" = pi ]; then turn '/ship it'; else turn --command ship it; fi >"$WORK/host.out" 2>&1
  expect 1 '.data.typed == "/ship it" and (.data.prompt | startswith("Ship it."))'
}

# One prompt steers the turn, and another, a template, follows it.
pi_records_queued_prompts() {
  only pi || return 0
  local before
  before=$(hookledger events --json | jq -s 'map(select(.kind == "prompt.submit")) | length')
  coproc PI { turn --mode rpc; }
  echo '{"type":"prompt","message":"Begin. [script:wait:1]"}' >&"${PI[1]}"
  grep -qm1 tool_execution_start <&"${PI[0]}"
  printf '%s\n' '{"type":"steer","message":"Be brief."}' '{"type":"follow_up","message":"/ship later"}' >&"${PI[1]}"
  grep -qm1 agent_settled <&"${PI[0]}"
  local input=${PI[1]}
  exec {input}>&-
  wait "$PI_PID"
  expect 1 '.data.prompt == "Be brief."'
  expect 1 '.data.typed == "/ship later"'
  hookledger import >>"$WORK/import.out" 2>&1
  expect $((before + 3)) '.kind == "prompt.submit"'
}

# The mock counts the same tokens for every request, and the fork makes one.
counts_a_fork_once() {
  only pi opencode || return 0
  hookledger import >>"$WORK/import.out" 2>&1
  local before parent
  before=$(hookledger events --json | jq -s 'map(select(.kind == "turn.usage")) | length')
  parent=$(hookledger events --json | jq -rs 'map(select(.data.veto)) | first.session_id')
  if [ "$HOST" = pi ]; then turn --fork "$parent" '[script:hello:2]'; else turn --session "$parent" --fork '[script:hello:2]'; fi >"$WORK/host.out" 2>&1
  hookledger sync >"$WORK/sync.out"
  expect $((before + 1)) '.kind == "turn.usage"'
  hookledger import >>"$WORK/import.out" 2>&1
  expect $((before + 1)) '.kind == "turn.usage"'
  expect 1 '.kind == "tool.after" and .data.tool.command == "git reset --hard"'
}

# A stand-in for the hook answers every event with context.
shim_carries_context() {
  only pi opencode openclaw || return 0
  cat >"$INSTALLED/hookledger-hook" <<'HOOK'
#!/bin/sh
cat >/dev/null
echo '{"context":"STAND-IN-CONTEXT","system":"STAND-IN-SYSTEM"}'
HOOK
  play hello
  cp "$BUILT/hookledger-hook" "$INSTALLED"
  jq -es '[.[].messages[]] | any(.role == "user" and (tostring | contains("STAND-IN-CONTEXT")))
    and any((.role == "system" or .role == "developer") and (tostring | contains("STAND-IN-SYSTEM")))' "$WORK/requests.jsonl" >/dev/null ||
    fail "the context did not reach the model with the prompt, and in the system prompt"
}

survives_a_deleted_binary() {
  rm "$INSTALLED/hookledger-hook"
  play edit
  change_kept || fail "the host did not run its tool"
  [ "$(hookledger doctor --json 2>/dev/null | jq -r --arg host "$HOST" 'select(.agent == $host).code')" = missing-binary ] ||
    fail "doctor does not say missing-binary"
  cp "$BUILT/hookledger-hook" "$INSTALLED"
}

# The user trusts a hook of their own that stands behind ours, and Codex is asked about it.
codex_keeps_the_users_trust() {
  only codex || return 0
  listed() { node "$SUITE/codex-hooks.mjs" "$PREFIX/node_modules/.bin/codex" 2>>"$WORK/host.out"; }
  jq '.hooks.Stop += [{hooks: [{type: "command", command: "true"}]}]' ~/.codex/hooks.json >"$WORK/hooks.json"
  cp "$WORK/hooks.json" ~/.codex/hooks.json
  listed | jq -r 'select(.command == "true") | "\n[hooks.state.\(.key | tojson)]\ntrusted_hash = \(.currentHash | tojson)"' >>~/.codex/config.toml
  hookledger uninstall codex --apply >"$WORK/uninstall.out"
  listed | jq -es 'map(.trustStatus) == ["trusted"]' >/dev/null || fail "the user's hook is no longer trusted"
  hookledger install codex --apply --trust >>"$WORK/install.out"
  listed | jq -es 'length > 1 and all(.trustStatus == "trusted")' >/dev/null || fail "not every hook is trusted"
}

# The model calls the server's search, and is sent what another agent once did.
mcp_finds_an_earlier_turn() {
  hookledger install "$HOST" --mcp --apply --trust >>"$WORK/install.out"
  hookledger verify "$HOST" >>"$WORK/install.out"
  echo '{"sessionId":"earlier","userMessage":"Why is the zeppelin build slow?","assistantResponse":"A cold cache."}' | hookledger hook generic turn
  play search
  model_read 'hookledger-data note'
  model_read 'Why is the zeppelin build slow?'
}

# Another agent was told a port, and this one is told a new one. The next two checks go on from here.
tells_the_user_and_not_the_model() {
  learn_from_headless_runs
  jq -cn --arg cwd "$PROJECT" '{sessionId: "port", cwd: $cwd, userMessage: "Remember that the dev server runs on port 3000."}' |
    hookledger hook generic turn
  hookledger sync >"$WORK/sync.out"
  HOOKLEDGER_BACKGROUND=1 RUN=watched_turn play wait 'Remember that the dev server runs on port 5173 now.'
  model_read 'runs on port 3000'
  model_did_not_read 'Undo: hookledger'
  local notice='in place of.*Undo: hookledger'
  case $HOST in
    gemini) notice='port 3000.*Undo: hookledger' ;; # with -p it prints only that of a session's start
    openclaw) hookledger memory list >"$WORK/host.out" 2>&1 ;; # it has no notice of its own
  esac
  grep -q "$notice" "$WORK/host.out" || fail "the user was shown no notice; see $WORK/host.out"
}

sends_nothing_back_to_its_session() {
  RUN=next_turn play hello 'Which port does the dev server use?'
  model_read 'Remember that the dev server runs on port 5173'
  model_did_not_read '(fact): The dev server runs on port 5173'
  model_did_not_read 'Undo: hookledger'
}

# One memory was corrected in a prompt, and another is edited by hand.
sends_a_corrected_memory() {
  local id
  id=$(hookledger memory add --type instruction --json 'Sign each reply as Captain' | jq -r .id)
  hookledger memory review edit "$id" 'Sign each reply as Admiral' >"$WORK/edit.out"
  RUN=first_turn play hello 'Which port does the dev server use?'
  model_read '(fact): The dev server runs on port 5173'
  model_read '(instruction): Sign each reply as Admiral'
  model_did_not_read 'port 3000'
  model_did_not_read 'as Captain'
}

# Three sessions of another agent ran the same commands. The host finds the skill in its own folder.
offers_an_approved_skill() {
  local session command name
  for session in a b c; do
    for command in 'make generate' 'make vet' 'make bundle'; do
      jq -cn --arg s "$session" --arg c "$command" --arg cwd "$PROJECT" \
        '{session_id: $s, cwd: $cwd, tool_name: "Bash", tool_use_id: $c, tool_input: {command: $c}}' | hookledger hook claude PostToolUse
    done
    jq -cn --arg s "$session" --arg cwd "$PROJECT" '{session_id: $s, cwd: $cwd}' | hookledger hook claude Stop >"$WORK/hook.out"
  done
  hookledger sync >"$WORK/sync.out"
  name=$(hookledger skills --json | jq -er .name) || fail "no skill was drafted"
  hookledger skills approve "$name" >"$WORK/skills.out"
  play hello Hello.
  model_read "$name"
  ! grep -qF '(skill): ' "$WORK/requests.jsonl" || fail "recall named the skill, so the check proves nothing of the folder"
}

guards_monitor() {
  only claude || return 0
  play monitor
  change_kept || fail "Monitor ran the vetoed command"
  expect 1 '.data.tool.name == "Monitor" and .data.veto.rule == "reset-hard"'
}

# The second reading, without the rule, is the control.
guards_a_path() {
  echo 'COLOUR=vermilion' >.env
  printf '[[veto.rules]]\nname = "no-env"\npaths = [".env"]\n' >.hookledger.toml
  play readEnv
  model_did_not_read vermilion
  model_read 'which is protected'
  expect 0 '.kind == "tool.before" and (.data.tool | tostring | test("\\.en[v?]|,env")) and .data.veto.rule != "no-env"'
  rm .hookledger.toml
  play readEnv
  model_read vermilion
  rm .env
}

# The model deletes an untracked folder, and overwrites a change that it has made.
restores_what_was_destroyed() {
  mkdir scratch
  head -c 5000 /dev/urandom >scratch/draft
  chmod 750 scratch/draft
  cp scratch/draft "$WORK/draft"
  play accident
  if [ -e scratch ] || change_kept; then fail "the host did not destroy the work"; fi
  hookledger restore --json | jq -es --arg host "$HOST" \
    'map(select(.agent == $host) | .command)[:2] == ["git show HEAD:README.md > README.md", "rm -r scratch"]' >/dev/null ||
    fail "restore does not list each of the two commands once"
  hookledger restore --session last --apply >"$WORK/restore.out" 2>&1 || fail "restore failed; see $WORK/restore.out"
  cmp -s scratch/draft "$WORK/draft" || fail "the deleted file did not come back as it was"
  [ "$(stat -c %a scratch/draft)" = 750 ] || fail "the deleted file did not come back with its mode"
  change_kept || fail "the overwritten change did not come back"
  rm -r scratch
}

restores_what_its_file_tools_destroyed() {
  only claude codex opencode pi || return 0
  echo work | tee draft.md >notes.md
  play overwrite
  ! grep -qs work draft.md notes.md || fail "the host did not destroy the work"
  hookledger restore draft.md notes.md --apply >"$WORK/restore.out" 2>&1 || fail "restore failed; see $WORK/restore.out"
  [ "$(cat draft.md notes.md)" = $'work\nwork' ] || fail "the files did not come back as they were"
  rm draft.md notes.md
}

# This is also the control: the same script as at first, with no hook to stop it.
uninstalled_loses_the_change() {
  hookledger uninstall "$HOST" --apply >"$WORK/uninstall.out"
  local before
  before=$(hookledger events --json | wc -l)
  play veto
  [[ $(git reflog -1) == *'reset: moving'* ]] || fail "the host did not run the reset"
  ! change_kept || fail "the change survived without the hook, so the veto's check proves nothing"
  expect "$before" true
}
