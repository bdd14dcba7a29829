# ---- Services and their logs

# Of a log: the last 15 lines, and before them the newest 60 that tell of a failure or a recovery, at most 2
# of a kind. Indented lines are left out, as a usage text would bury the error that caused it.
telling() {
  awk '
    /^([^ ]+ std(out|err) [FP] |[^ ]+ [^ ]+ [^ ]+: )?([ \t]|$|Usage:|[A-Za-z ]*[Ff]lags:$)|^-- / { next }
    { lines[++count] = $0 }
    END {
      for (n = count; n > 0 && told < 60; n--) {
        kind = lines[n]; gsub(/[0-9]+/, "", kind)
        tells = tolower(kind) ~ /err|fail|fatal|panic|unable|cannot|invalid|unknown|not defined|refused|denied|expired|timeout|registered| lease|exited|started kubelet|subnet (file|manager)|local manager/
        tells = tells || tolower(kind) ~ /became active|leader|election|ready to serve|(added|removed|updated) member|fdatasync|sync duration|heartbeat on time|mismatch|alarm|forbidden|not supported|collision|already|bgp/
        if (n > count - 15 || (tells || lines[n] ~ /(^| )[EF][0-9][0-9][0-9][0-9] /) && seen[substr(kind, 1, 200)]++ < 2 && ++told) keep[n] = 1
      }
      for (n = 1; n <= count; n++) if (n in keep) print lines[n]
    }' | mask | cut -c -1200
}

# Units that this host has, and the two whose absence would be news.
known_units() {
  echo kubelet containerd
  for unit in ${UNITS#kubelet containerd}; do
    for folder in /etc /run /lib /usr/lib /usr/local/lib; do
      if [ -e "$folder/systemd/system/$unit.service" ]; then echo "$unit" && break; fi
    done
  done
}

services() {
  for unit in $(known_units); do
    run systemctl is-active "$unit"
    has systemctl || return 0
    run systemctl is-enabled "$unit"
  done
}

containers() {
  optional crictl ps -a --name '^(kube-(apiserver|controller-manager|scheduler)|etcd)$'
  # Asking a Docker that is not running would start it.
  if echo "$RUNNING" | grep -q '^[^ ]*dockerd'; then
    optional docker -H unix:///var/run/docker.sock ps -a --filter 'name=k8s_(kube-(apiserver|controller|scheduler)|etcd)'
  fi
}

unit_logs() {
  for unit in $UNITS; do
    if [ -e "/var/log/$unit.log" ]; then log_file "/var/log/$unit.log"; fi
  done
  has journalctl || return 0
  for unit in $(known_units); do
    as "journalctl -u $unit -n $LOG_LINES -o short-iso" through telling journal "$unit"
  done
}
# With --system, a user who may not read the journal gets an error rather than an empty log.
journal() { journalctl --system -u "$1" -n "$LOG_LINES" -o short-iso --no-pager; }
log_file() { as "tail -n $LOG_LINES $1" through telling tail -n "$LOG_LINES" "$1"; }

# A container that has only just restarted has logged nothing yet.
first_with_text() { while read -r file; do if [ -s "$file" ]; then echo "$file" && break; fi; done; }

# A static pod's id, unlike that of other pods, has no dashes.
pod_logs() {
  if may_exist $RKE2/agent/logs/kubelet.log; then log_file $RKE2/agent/logs/kubelet.log; fi
  if [ -d /var/log/pods ] && [ ! -r /var/log/pods ]; then run ls /var/log/pods; fi
  for pod in /var/log/pods/*_*_*; do
    case ${pod##*/} in
      *_kube-flannel* | *_calico-node-* | *_canal-* | *_rke2-canal-* | *_weave-net-*) ;;
      *_*_*-*) continue ;;
    esac
    echo "$pod"
  done | while read -r pod; do
    # A changed manifest gets a new id, and the old pod's logs stay for a while.
    for container in "$pod"/*; do
      newest=$(quietly ls -t "${pod%_*}"_*/"${container##*/}"/*.log | first_with_text)
      case $newest in "$pod"/*) log_file "$newest" ;; esac
    done
  done
}
