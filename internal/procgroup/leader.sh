# Leads a process group, and ends it when stdin closes: at once after a line, and otherwise,
# when the parent has died, after a warning. Arguments: SECONDS MARK_VARIABLE [MARK_VALUE]
PATH=$PATH:/usr/bin:/bin
trap '' TERM
if ! read -r _; then
  kill -s TERM 0
  sleep "$1"
fi

marked() {
  if [ -r /proc/self/environ ]; then
    grep -lsF "$1=$2" /proc/[0-9]*/environ | cut -d/ -f3
  else
    ps -axEww -o pid= -o command= | awk -v name="$1" -v value="$2" 'index($0, name "=" value) { print $1 }'
  fi
}

# A process may fork between being listed and being killed.
if [ -n "$3" ]; then
  for _ in 1 2 3; do
    pids=$(marked "$2" "$3")
    [ -n "$pids" ] || break
    kill -s KILL $pids
  done
fi
kill -s KILL 0
