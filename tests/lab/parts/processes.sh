# shellcheck shell=bash
# Starting, finding and waiting for the lab's own processes.

die() { echo "lab: $*" >&2; exit 1; }
say() { echo "lab: [${SECONDS}s] $*" >&2; }

# await SECONDS WHAT CMD...
await() {
  local end=$((SECONDS + $1)) what=$2; shift 2
  until "$@" &>/dev/null; do
    ((SECONDS < end)) || die "timed out waiting for $what; see $LAB_DIR/log"
    sleep 0.2
  done
}

# `down` deletes LAB_DIR, so only ever use a directory that is ours and was empty.
claim() {
  [[ -x $LAB_BIN/kube-apiserver ]] || die "no binaries in $LAB_BIN; run install or set LAB_BIN"
  [[ -O $LAB_BIN || $(stat -c %u "$LAB_BIN") == 0 ]] || die "$LAB_BIN belongs to another user"
  mkdir -p "$LAB_DIR"
  [[ -O $LAB_DIR && (-e $LAB_DIR/.lab || -z $(ls -A "$LAB_DIR")) ]] || die "$LAB_DIR is not a lab directory"
  chmod 700 "$LAB_DIR"; touch "$LAB_DIR/.lab"; mkdir -p "$LAB_DIR"/{pid,log,command}
}

# Processes are recorded as pid + start time, so a recycled pid is never signalled.
born() { sed 's/.*) //' "/proc/$1/stat" 2>/dev/null | awk '$1 != "Z" {print $20}'; }
spawn() {
  local name=$1; shift
  printf '%s\0' "$@" >"$LAB_DIR/command/$name"
  setsid "$@" </dev/null &>>"$LAB_DIR/log/$name.log" &
  echo "$! $(born $!)" >"$LAB_DIR/pid/$name"; disown
}
pid_of() {
  local pid at
  [[ -f $LAB_DIR/pid/$1 ]] && read -r pid at <"$LAB_DIR/pid/$1" &&
    [[ -n $at && $(born "$pid") == "$at" ]] && echo "$pid"
}
gone() { ! pid_of "$1"; }

cmd_stop() {
  local pid
  pid=$(pid_of "${1:?usage: stop NAME}") || die "$1 is not running"
  kill -KILL "$pid"; await 30 "$1 to exit" gone "$1"
}
cmd_start() {
  local command
  gone "${1:?usage: start NAME}" >/dev/null || return 0
  mapfile -d '' command <"$LAB_DIR/command/$1"
  cd "$LAB_DIR/api"; spawn "$1" "${command[@]}"
}
cmd_freeze() {
  local pid
  pid=$(pid_of "${1:?usage: freeze NAME}") || die "$1 is not running"
  kill -STOP "$pid"
}
