# The checks of memory, in which all of HOSTS share one HOOKLEDGER_HOME. Two
# checkouts are one project if they have one remote.
# Each host's file names the PREFERENCE that it is told.

work_in() { git config remote.origin.url "git@example.com:acme/$1.git"; }

# No person drives these runs.
learn_from_headless_runs() {
  local home=${HOOKLEDGER_HOME:-$HOME/.hookledger}
  mkdir -p "$home"
  grep -qs '^headless' "$home/config.toml" || printf '[memory]\nheadless = true\n' >>"$home/config.toml"
}

# Two sessions find out that a script needs a flag. A third is told when it fails, and not before.
tells_a_lesson_at_the_failure() {
  only claude codex gemini qwen copilot pi opencode || return 0
  local lesson='and then `node --expose-gc heap.js` worked'
  learn_from_headless_runs
  echo 'gc()' >heap.js
  play findOut
  play findOut
  hookledger sync >/dev/null
  hookledger memory list | grep -qF 'heap.js' || fail "the hooks gave no lesson"
  play stumble
  model_read "$lesson"
  if grep -vF 'gc is not defined' "$WORK/requests.jsonl" | grep -qF "$lesson"; then fail "the lesson came before the failure"; fi

  local -x HOOKLEDGER_HOME=$WORK/lessons
  learn_from_headless_runs
  hookledger import >"$WORK/import.out" 2>&1
  hookledger memory list | grep -qF 'heap.js' || fail "the history gave no lesson"
  expect 3 '.kind == "tool.after" and .data.tool.command == "node heap.js" and .data.tool.outcome == "failed"'
  expect 0 '.kind == "tool.after" and (tostring | contains("hookledger-memory"))'
}

hears_a_preference() {
  learn_from_headless_runs
  work_in shop
  HOOKLEDGER_BACKGROUND=1 play hello "I prefer $PREFERENCE."
  # Any command would catch up, so look at the index that the hook's own sync writes.
  for _ in {1..300}; do
    ! grep -qsF "$PREFERENCE" "$HOOKLEDGER_HOME"/state/projections/memory/recall-*.idx || return 0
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
  for other in $HOSTS; do model_read "I prefer $(setting_of "$other" PREFERENCE)"; done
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
