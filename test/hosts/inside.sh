# Runs one host's checks. "run" starts it in a loopback-only network namespace,
# with an empty environment.
set -euo pipefail
[ "$(ip -o link show up | wc -l)" = 0 ] || { echo "start this through test/hosts/run" >&2; exit 2; }
ip link set lo up

export HOME=$WORK/home TMPDIR=$WORK/tmp HOOKLEDGER_BACKGROUND=0
PROJECT=$HOME/project
INSTALLED="$WORK/it's my \$HOME \"bin\"" # a path that only right quoting survives
PORT=18080                               # private to the namespace
MOCK_URL=http://127.0.0.1:$PORT
mkdir -p "$PROJECT" "$TMPDIR"
cp -r "$BUILT" "$INSTALLED"

cd "$PROJECT"
git config --global user.name Dev
git config --global user.email dev@example.com
git init -q -b main
echo '# Demo' >README.md
git add README.md
git commit -qm 'Initial commit'

node "$SUITE/mock.mjs" "$HOST" "$PORT" "$WORK/requests.jsonl" &
mock=$!
trap 'kill "$mock"' EXIT
until [ -e "$WORK/requests.jsonl" ]; do kill -0 "$mock"; sleep 0.1; done

hookledger() { "$INSTALLED/hookledger" "$@"; }
bounded() { timeout 240 "$@"; }

# play SCRIPT [TEXT]: runs the host for one turn, in which the model follows a
# script from mock.mjs. It leaves the prompt in PROMPT, and in requests.jsonl
# what the model was sent during that turn. RUN may name another function than turn.
play() {
  PROMPT="${2:-Please do the next task.} [script:$1:$RANDOM]"
  git checkout -q README.md
  : >"$WORK/requests.jsonl"
  "${RUN:-turn}" "$PROMPT" >"$WORK/host.out" 2>&1 || fail "the host exited $?; see $WORK/host.out"
  grep -q 'task is done' "$WORK/host.out" || fail "the host did not finish its task; see $WORK/host.out"
}

fail() { echo "     $HOST: $*" >&2; exit 1; }

# setting_of HOST VARIABLE: prints a variable of any host's file.
# shellcheck source=/dev/null
setting_of() (. "$SUITE/hosts/$1.sh" && echo "${!2}")

# A host's file may replace these. first_turn starts a session, watched_turn does so and also
# prints what the host would show its user, and next_turn goes on with that one.
first_turn() { turn "$1"; }
watched_turn() { first_turn "$1"; }
next_turn() { turn "$1" --continue; }

# shellcheck source=/dev/null
. "$SUITE/hosts/$HOST.sh"
. "$SUITE/checks.sh"
. "$SUITE/memory.sh"
. "$SUITE/model.sh"
. "$SUITE/continue.sh"
configure
hookledger install "$HOST" --apply --trust >"$WORK/install.out"
hookledger verify "$HOST" >>"$WORK/install.out"
for check in ${CHECKS:-${ALL_CHECKS[*]}}; do
  SKIPPED=''
  "$check"
  [ -n "$SKIPPED" ] || echo "     $HOST: ${check//_/ }"
done
