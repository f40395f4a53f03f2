# The checks of memory, in which all of HOSTS share one HOOKLEDGER_HOME. Two
# checkouts are one project if they have one remote.
declare -A PREFERENCE=(
  [claude]='named exports' [codex]='tabs for indentation' [gemini]='British spelling' [copilot]='squash merges'
  [pi]='table-driven tests' [opencode]='structured logging' [openclaw]='metric units' [qwen]='small commits'
)

work_in() { git config remote.origin.url "git@example.com:acme/$1.git"; }

hears_a_preference() {
  # No person drives these runs.
  mkdir -p "$HOOKLEDGER_HOME"
  grep -qs '^headless' "$HOOKLEDGER_HOME/config.toml" || printf '[memory]\nheadless = true\n' >>"$HOOKLEDGER_HOME/config.toml"
  work_in shop
  HOOKLEDGER_BACKGROUND=1 play hello "I prefer ${PREFERENCE[$HOST]}."
  # Any command would catch up, so look at the index that the hook's own sync writes.
  for _ in {1..300}; do
    ! grep -qsF "${PREFERENCE[$HOST]}" "$HOOKLEDGER_HOME"/state/projections/memory/recall-*.idx || return 0
    sleep 0.1
  done
  fail "no background sync made a memory of the preference"
}

knows_what_the_others_heard() {
  work_in blog
  play hello
  ! grep -qF hookledger-memory "$WORK/requests.jsonl" || fail "a memory reached another repository"

  work_in shop
  play hello
  for other in $HOSTS; do model_read "I prefer ${PREFERENCE[$other]}"; done
  jq -es 'map(tostring | [scan("I prefer")] | length) | max == ($hosts | split(" ") | length)' --arg hosts "$HOSTS" \
    "$WORK/requests.jsonl" >/dev/null || fail "a request holds a memory twice"
  expect 0 '.agent == $host and (tostring | contains("hookledger-memory"))'

  local id
  id=$(hookledger memory add --type instruction --json "Sign each reply as Captain $HOST" | jq -r .id)
  play hello
  model_read "Sign each reply as Captain $HOST"
  if [ "$HOST" = pi ]; then
    turn '/memory view' 2>&1 | grep -qF "$id" || fail "/memory view does not show the memory"
  fi
  hookledger memory forget "$id" >/dev/null
}
