# ---- Services and their logs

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
      *_kube-flannel*) ;;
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
