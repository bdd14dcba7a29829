#!/bin/sh
# sandbox.sh FOLDER UID COMMAND...: runs a command on a throwaway host named "box", without needing root.
# FOLDER's etc, var, run, opt and tmp stand in for the machine's, and its bin comes first on PATH. The host has
# only loopback and sees only its own processes, so nothing can reach a service of the machine's.
# FOLDER/boot, if there is one, runs first.
set -eu
[ $$ = 1 ] || exec unshare --map-root-user --net --mount --uts --pid --fork --kill-child --mount-proc sh "$0" "$@"

cd "$1"
user=$2
shift 2
hostname box
ip link set lo up
for folder in etc var run opt; do mount --no-mtab --bind $folder /$folder; done
mount --no-mtab --bind bin /usr/local/sbin
boot=$(cat boot 2>/dev/null || true)
mount --no-mtab --bind tmp /tmp
cd /tmp
export PATH=/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/tmp TMPDIR=/tmp
timeout 40 sh -ec "$boot" </dev/null >/dev/null
[ "$user" = 0 ] || set -- unshare --map-user="$user" --map-group="$user" "$@"
"$@"
