#!/bin/sh
# Plumbline's host collector. Run it as root:  sudo sh collector.sh >report.txt
#
# It prints this host's network and Kubernetes settings as a terminal transcript, with secrets masked.
# It writes no file, contacts only this host's own services, and ends within 10 seconds.
# shellcheck disable=SC2016,SC2086 # awk's $ is not the shell's, and lists of paths are split on purpose

PATH=$PATH:/usr/local/sbin:/usr/local/bin:/usr/sbin:/sbin:/opt/bin:/var/lib/rancher/rke2/bin
export LC_ALL=C

PROGRAMS='kubelet|kube-(apiserver|controller.*|scheduler|proxy|vip|router)|hyperkube|etcd|flanneld|calico-node'
PROGRAMS="$PROGRAMS|cilium-agent|containerd|crio|dockerd(-current)?|cri-dockerd|(k3s|rke2)(-server|-agent)?"
PROGRAMS="$PROGRAMS|haproxy|nginx|keepalived|bird"
UNITS='kubelet containerd crio docker cri-docker flanneld etcd k3s k3s-agent rke2-server rke2-agent haproxy'
K3S=/var/lib/rancher/k3s RKE2=/var/lib/rancher/rke2
CNI_FOLDERS="/etc/cni/net.d $K3S/agent/etc/cni/net.d"
PATIENCE=3 MOST_LINES=6000 LOG_LINES=2000 ENDED="@ended-$$"

# In files that can hold secrets, only these keys keep their values.
VARIABLES='(KUBELET|KUBE|DOCKER|CRIO|FLANNELD?|ETCD)_[A-Z0-9_]*|(DAEMON_|EXTRA_)?(OPTIONS|OPTS|ARGS)'
VARIABLES="$VARIABLES|(K3S|RKE2)_(URL|NODE_NAME|CLUSTER_INIT|DATA_DIR)"
VARIABLES="$VARIABLES|(HTTPS?|NO)_PROXY|(https?|no)_proxy|address|port|vip_(address|interface|cidr|subnet|arp)"
RANCHER_KEYS='server|cluster-(init|cidr|dns|domain)|service-cidr|node-(name|ip|external-ip)|(advertise|bind)-address'
RANCHER_KEYS="$RANCHER_KEYS|flannel-[a-z0-9-]*|cni|disable[a-z-]*|tls-san|kube[a-z-]*-arg|data-dir|docker"
RANCHER_KEYS="$RANCHER_KEYS|embedded-registry|egress-selector-mode|datastore-cafile"
RUNTIME_KEYS='version|root|imports|disabled_plugins|sandbox(_image)?|pause_image|SystemdCgroup|systemd_cgroup'
RUNTIME_KEYS="$RUNTIME_KEYS|cgroup_manager|(conf|bin|network|plugin)_dirs?|default_runtime(_name)?|runtime_type|snapshotter"
CLOUD_KEYS='auth-url|region|search-order|request-timeout|(public|internal)-network-name|ipv6-support-disabled'

# ---- Running commands

read_clock() { IFS=. read -r NOW _ </proc/uptime; }
has() { command -v "$1" >/dev/null; }

end_tree() {
  children=$(grep -ls "^PPid:.$1\$" /proc/[0-9]*/status | cut -d/ -f3)
  kill -9 "$1"
  for child in $children; do end_tree "$child"; done
}

# within SECONDS COMMAND...: its output, then "$ENDED STATUS" or "$ENDED late". The reader leaves at that
# line, so not even a process that cannot be killed holds it up. (busybox's sed reads one line ahead.)
within() {
  [ "$1" -gt 0 ] || { echo "$ENDED late"; return; }
  (
    sleep "$1" &
    timer=$!
    shift
    { "$@" 2>&1; status=$?; kill -9 "$timer"; printf '\n%s\n\n' "$ENDED $status"; } &
    job=$!
    if wait "$timer"; then printf '\n%s\n\n' "$ENDED late"; end_tree "$job"; fi
  ) 2>/dev/null | sed "/^$ENDED /q"
}

# No command runs past the deadline.
attempt() {
  read_clock
  within $((DEADLINE - NOW < PATIENCE ? DEADLINE - NOW : PATIENCE)) "$@"
}
quietly() { attempt "$@" | sed '$d'; }

# as SHOWN COMMAND...: one entry of the transcript.
as() {
  shown=$1
  shift
  attempt "$@" | SHOWN=$shown awk -v most="$MOST_LINES" -v user="$USER_ID" '
    user && /[Pp]ermission denied|not permitted|must be root|insufficient permissions/ { denied = 1 }
    /^[ \t]*(plumbline[$:]|====|==>)/ { $0 = "> " $0 }
    { status = $2; if (NR <= most) lines[NR] = $0 }
    END {
      note = status == "late" ? "timed out" : status == 127 ? "not installed" : ""
      if (denied && status != 0) note = "needs root"
      count = NR > most ? most : NR - 1
      while (count > 0 && lines[count] == "") count--
      print "plumbline$ " ENVIRON["SHOWN"] (NR > most ? " | head -n " most : "")
      if (note) print "plumbline: " note
      else for (n = 1; n <= count; n++) print lines[n]
    }'
}
run() { as "$*" "$@"; }
optional() { if has "$1"; then run "$@"; fi; }
as_root() { if [ "$USER_ID" = 0 ]; then "$@"; else denied; fi; }
denied() { echo 'Permission denied' && return 1; }

# beside COMMAND...: the stages of a pipeline work at the same time, and each prints after the one before it.
beside() {
  entries=$("$@" </dev/null)
  cat
  [ -z "$entries" ] || printf '%s\n' "$entries"
}

# through FILTER COMMAND...: filters the output of a command that worked, and keeps the error of one that did not.
through() {
  filter=$1
  shift
  output=$("$@" 2>&1) || { status=$?; printf '%s\n' "$output"; return "$status"; }
  printf '%s\n' "$output" | "$filter"
}

# True also for a path behind a folder that this user may not enter, so that the report says so.
may_exist() {
  [ -e "$1" ] && return
  parent=${1%/*}
  while [ -n "$parent" ] && [ ! -e "$parent" ]; do parent=${parent%/*}; done
  [ -d "$parent" ] && { [ ! -x "$parent" ] || [ ! -r "$parent" ]; }
}

# files FILTER PATH...
files() {
  kind=$1
  shift
  for file; do
    if may_exist "$file" && [ ! -d "$file" ]; then as "cat $file" through "$kind" cat "$file"; fi
  done
}

# ---- Keeping secrets on the host

mask() {
  secret='(pass(word|wd|phrase)?|secret|token|credentials?|key-data|datastore[-_]endpoint|auth|identity'
  secret="$secret|(api|access|private|certificate|encryption|auth|secret|etcd)[-_]?key([-_]?id)?|psk)"
  is="$secret(\\\\?[\"']?[[:blank:]]*[=:][[:blank:]]*)"
  # A bootstrap token keeps its public id: "@@" shields it from the later rules, as it does a switch.
  sed -E "
    s/-----BEGIN [A-Z ]*PRIVATE KEY.*-----END [A-Z ]*PRIVATE KEY-----/MASKED/
    /-----BEGIN [A-Z ]*PRIVATE KEY/,/-----END|^plumbline/ { /^plumbline/! s/[^[:blank:]]*( PRIVATE KEY.*)?\$/MASKED/; }
    /^-----BEGIN CERTIFICATE-----\$/,/^(-----END|plumbline)/ { /^[A-Za-z0-9+\/=]+\$/ b
    }
    s/(^|[[:blank:]])[A-Za-z0-9+\/]{64,}={0,2}\$/\1MASKED/
    s/(^|[^[:alnum:]])([a-z0-9]{6})\.[a-z0-9]{16}(\$|[^[:alnum:].-]|\.\$|\. )/\1\2.MASKED\3/g
    s/K10[0-9a-f]{8,}::[^[:blank:]\"']+|eyJ[[:alnum:]_-]{8,}\.[[:alnum:]_.-]{8,}/MASKED/g
    s#://[^[:blank:]/]+@#://MASKED@#g
    s#(_proxy[\"']?[[:blank:]]?[=:][[:blank:]]?[\"']?(https?://)?)[^[:blank:]]+@#\1MASKED@#Ig
    s/(Bearer|Authorization: [a-z]+) [[:alnum:]._~+\/=-]{8,}/\1 MASKED/Ig
    s/EnvVar\{.*,Resources:/MASKED,Resources:/
    s/EnvVar\{.*/MASKED/
    s/([=:[:blank:]][[:blank:]\"']*[a-z0-9]{6}\.MASKED|[=:][[:blank:]]*(true|false)(\$|[[:blank:],]))/@@&/g
    s/($is\\\\?\")([^\"\\\\]|\\\\[^\"]|\\\\\"[^[:blank:],}])*/\1MASKED/Ig
    s/($is')[^']*/\1MASKED/Ig
    s/($is)[^[:blank:]\"'\\\\][^[:blank:]\"']*/\1MASKED/Ig
    s/(--[a-z0-9-]*${secret}[\"']?[[:blank:]]+[\"']?)[^[:blank:]\"'-][^[:blank:]\"']*/\1MASKED/Ig
    /k3s|rke2/ s/( [\"']?-t[\"']?[=[:blank:]]+[\"']?)[^[:blank:]\"']+/\1MASKED/g
    s/@@([=:[:blank:]])/\1/g"
}

uncommented() { sed -E '/^[[:blank:]]*[#;]/d; s/[[:blank:]]+#[^"]*$//'; }
server_line() { grep -E '^ *server: *[^ ]+ *$'; }
balancer() { uncommented | grep -E '^\s*(global|defaults|frontend|backend|listen|bind|server|default_backend|mode|stream|upstream|proxy_pass|\})(\s|$)'; }
runtime() {
  uncommented | awk -v listed="^[ \t]*($RUNTIME_KEYS) *=" '
    inList || $0 ~ listed { print; inList = (inList || /\[/) && !/\]/; next }
    /^[ \t]*\[+[a-z].*\]$/'
}

# Env files and systemd units. A line ends at the first variable that is not listed.
variables() {
  uncommented | awk -v listed="^($VARIABLES)\$" '
    sub(/\\$/, "") { held = held $0; next }
    { $0 = held $0; held = ""; gsub(/[ \t]+/, " "); sub(/^ ?(export )?/, "") }
    /^(\[[A-Za-z]+\]$|ExecStart=|EnvironmentFile=)/ { print; next }
    /^[A-Z][a-z][A-Za-z]*=/ && !/^Environment=/ || !/^[A-Za-z_][A-Za-z0-9_]*=[^=]/ { next }
    {
      isUnit = sub(/^Environment=/, ""); kept = isUnit ? "Environment=" : ""
      while (match($0, /(^| )["\047]?[A-Za-z_][A-Za-z0-9_]*=/)) {
        name = substr($0, RSTART, RLENGTH - 1); quote = name; gsub(/[ "\047]/, "", name); gsub(/[^"\047]/, "", quote)
        kept = kept substr($0, 1, RSTART + RLENGTH - 1); $0 = substr($0, RSTART + RLENGTH)
        if (name !~ listed || name ~ /KEY$|PASS|SECRET|TOKEN$|_USER$/) $0 = "MASKED" quote
        if (!isUnit) break
      }
      print kept $0
    }'
}

rancher() {
  uncommented | awk -v listed="^\"?($RANCHER_KEYS)[+]?\"?:" '
    /^[^ \t-]/ { keep = $0 ~ listed; if (!keep && sub(/:.*/, ": MASKED")) print }
    keep'
}

cloud() { uncommented | grep -iE "^\s*(\[[a-z]+\]\s*\$|($CLOUD_KEYS)\s*=)"; }

# Pod manifests and other YAML: no "value" unless its name is listed, and no copy of the last applied object.
manifest() {
  uncommented | awk -v listed="name: \"?($VARIABLES)\"?\$" '
    { match($0, /^[ -]*/); depth = RLENGTH }
    hiding && (depth > hidden || !NF) { next }
    { hiding = 0 }
    previous ~ /^ *- "?--[a-z-]*(token|password|secret|-key)"?$/ && $2 !~ /^"?[-\/]/ { sub(/- .*/, "- MASKED") }
    /^[ -]*(value|staticPodURLHeader|[^ ]*last-applied-configuration):/ && (/^ *-/ || previous !~ listed || previous ~ /KEY|PASS|SECRET|TOKEN|USER/) {
      sub(/:.*/, ": MASKED"); hiding = 1; hidden = depth
    }
    /"value":/ { gsub(/"value": *"([^"\\]|\\.)*"/, "\"value\": \"MASKED\"") }
    /[{,] *value:/ { gsub(/value: *("([^"\\]|\\.)*"|\047[^\047]*\047|[^}]*)/, "value: MASKED") }
    { print; previous = $0 }'
}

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
        if (n > count - 15 || (tells || lines[n] ~ /(^| )[EF][0-9][0-9][0-9][0-9] /) && seen[substr(kind, 1, 200)]++ < 2 && ++told) keep[n] = 1
      }
      for (n = 1; n <= count; n++) if (n in keep) print lines[n]
    }' | mask | cut -c -1200
}

# ---- What is read

# As "ps -eo args", without the programs of ordinary pods, which have a network of their own.
processes() {
  [ -e /proc/1 ] || denied || return
  echo COMMAND
  grep -lsxE "$PROGRAMS" /proc/[0-9]*/comm | while read -r comm; do
    network=$(readlink "${comm%/*}/ns/net" 2>/dev/null)
    [ -z "$network" ] || [ "$network" = "$(readlink /proc/self/ns/net)" ] || continue
    # A secret may hold spaces, which can be told from those between arguments only here.
    tr '\0\n' '\n ' 2>/dev/null <"${comm%/*}/cmdline" | awk '
      hide { $0 = "MASKED" }
      { hide = /^-(t|-.*(token|password|secret|secret-key))$/; if (/^-[^=]*(token|password|secret|secret-key)=.*[ "\047]/) sub(/=.*/, "=MASKED") }
      NF { line = line (NR > 1 ? " " : "") $0 }
      END { if (line) print line }'
  done
}

sysctls() {
  for key; do
    file=/proc/sys/$(echo "$key" | tr . /)
    if [ -e "$file" ]; then echo "$key = $(cat "$file")"; else echo "sysctl: cannot stat $file: No such file or directory"; fi
  done
}

machine() {
  run uname -a
  run date -u +%Y-%m-%dT%H:%M:%SZ
  files cat /etc/os-release /etc/machine-id /sys/class/dmi/id/product_uuid /proc/sys/kernel/random/boot_id \
    /proc/uptime /proc/swaps /proc/modules
  set -- net.ipv4.ip_forward net.ipv6.conf.all.forwarding net.ipv4.conf.all.rp_filter \
    net.bridge.bridge-nf-call-iptables net.bridge.bridge-nf-call-ip6tables
  as "sysctl $*" sysctls "$@"
  # /proc/modules leaves out what is built into the kernel.
  set --
  for module in br_netfilter bridge overlay vxlan ipip wireguard ip_vs nf_conntrack; do
    if [ -d "/sys/module/$module" ]; then set -- "$@" "/sys/module/$module"; fi
  done
  [ $# = 0 ] || run ls -d "$@"
  if has blkid; then as 'blkid -t LABEL=config-2' as_root blkid -c /dev/null -t LABEL=config-2; fi
  optional timedatectl
  set -- /
  for folder in /var/lib/kubelet /var/lib/containerd /var/lib/docker /var/lib/etcd /var/lib/rancher; do
    if [ -d "$folder" ]; then set -- "$@" "$folder"; fi
  done
  run df -Pk "$@"
  run df -Pi "$@"
}

without_pod_links() { awk '/^[0-9]+: / { pod = $2 ~ /^(veth|cali|lxc)[0-9a-f]+[@:]/ } !pod'; }
without_service_rules() { grep -vE 'KUBE-(SVC|SEP|EXT|FW|SVL)-|cali-|CNI-'; }
without_service_tables() { awk '/^table / { theirs = $3 ~ /^(kube-proxy|calico|nat)$/ } !theirs'; }
# busybox's ip has no -d.
addresses() { ip -d addr 2>/dev/null || ip addr; }

network() {
  as 'ip -d addr' through without_pod_links addresses
  run ip route
  run ip -6 route
  run ip rule
  run ip neigh
  as 'bridge fdb show | grep dst' through tunnel_entries bridge fdb show
  if has ss || ! has netstat; then run ss -lntup; else run netstat -lntup; fi
}
tunnel_entries() { grep ' dst '; }

firewall() {
  as "iptables-save | grep -vE 'KUBE-(SVC|SEP|EXT|FW|SVL)-|cali-|CNI-'" through without_service_rules as_root iptables-save
  if has nft; then as 'nft list ruleset | grep -v kube-' through without_service_tables nft list ruleset; fi
}

cni_and_units() {
  for folder in /etc/cni/net.d /opt/cni/bin /run/flannel /etc/kubernetes /etc/kubernetes/manifests /var/lib/kubelet; do
    run ls "$folder"
  done
  for folder in $K3S/agent $K3S/agent/etc/cni/net.d $RKE2/agent $RKE2/agent/pod-manifests; do
    if may_exist "${folder%%/agent*}"; then run ls "$folder"; fi
  done
  for folder in $CNI_FOLDERS; do files cat "$folder"/*.conf "$folder"/*.conflist "$folder"/*.json; done
  files cat /etc/kube-flannel/net-conf.json $K3S/agent/etc/flannel/net-conf.json /etc/docker/daemon.json
  files variables /run/flannel/subnet.env /var/lib/kubelet/kubeadm-flags.env /etc/kubernetes/kubelet.env /etc/etcd.env \
    /etc/etcd/etcd.conf /etc/systemd/system/k3s*.env
  for unit in $UNITS; do
    files variables "/etc/default/$unit" "/etc/sysconfig/$unit" "/etc/systemd/system/$unit.service" \
      "/usr/lib/systemd/system/$unit.service.d"/*.conf "/etc/systemd/system/$unit.service.d"/*.conf
  done
}

program_files() {
  files manifest /var/lib/kubelet/config.yaml /etc/kubernetes/kubelet-config.yaml /etc/kubernetes/manifests/* \
    $RKE2/agent/pod-manifests/* /etc/etcd/etcd.conf.y*ml
  files runtime /etc/containerd/config.toml /etc/crio/crio.conf /etc/crio/crio.conf.d/* /var/lib/rancher/*/agent/etc/containerd/config.toml
  files rancher /etc/rancher/k3s/config.yaml /etc/rancher/rke2/config.yaml /etc/rancher/*/config.yaml.d/*.yaml
  files cloud /etc/kubernetes/cloud.conf /etc/kubernetes/cloud[-_]config
  files balancer /etc/haproxy/haproxy.cfg
  if grep -qs '^ *upstream kube' /etc/nginx/nginx.conf; then files balancer /etc/nginx/nginx.conf; fi
  for file in /etc/kubernetes/kubelet.conf /etc/kubernetes/bootstrap-kubelet.conf /etc/kubernetes/admin.conf \
    /var/lib/rancher/*/agent/kubelet.kubeconfig; do
    if may_exist "$file"; then as "grep server: $file" through server_line cat "$file"; fi
  done
}

# A .pem file may hold the private key too.
first_certificate() { sed -n '/^-----BEGIN CERTIFICATE/,/^-----END CERTIFICATE/{p;/^-----END/q;}'; }
# OpenSSL 1.0 has no -ext.
dates_and_names() {
  sed -n 's/^ *Not Before: /notBefore=/p; s/^ *Not After : /notAfter=/p; /Subject Alternative Name/{s/^ *//p;n;s/^ */    /p;}'
}

certificates() {
  for file in /etc/kubernetes/pki/*.crt /etc/kubernetes/pki/etcd/*.crt /var/lib/kubelet/pki/kubelet-client-current.pem \
    /etc/ssl/etcd/ssl/ca.pem "/etc/ssl/etcd/ssl/member-$HOST.pem" /var/lib/rancher/*/agent/client-kubelet.crt \
    /var/lib/rancher/*/server/tls/serving-kube-apiserver.crt /var/lib/rancher/*/server/tls/etcd/*server*.crt; do
    may_exist "$file" || continue
    if has openssl; then
      as "openssl x509 -in $file -noout -dates -ext subjectAltName" through dates_and_names openssl x509 -in "$file" -noout -text
    else files first_certificate "$file"; fi
  done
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

# etcd_setting NAME: from the running etcd's flags, its environment or its config file.
etcd_setting() {
  variable=ETCD_$(echo "$1" | tr 'a-z-' 'A-Z_')
  printf '%s\n' "$ETCD_SETTINGS" | sed -nE "s/^(--?$1=|$variable=| *$1: *)[\"']?([^\"' ]+).*/\2/p" | head -n 1
}

etcd_settings() {
  flags=$(echo "$RUNNING" | grep -E '^([^ ]*/)?etcd( |$)' | head -n 1 | sed -E 's/( --?[a-z-]+) +([^- ])/\1=\2/g' | tr ' ' '\n')
  if [ -n "$flags" ]; then
    echo "$flags"
    grep -lsx etcd /proc/[0-9]*/comm | while read -r comm; do
      [ "$(readlink "${comm%/*}/ns/net")" != "$(readlink /proc/self/ns/net)" ] || tr '\0' '\n' <"${comm%/*}/environ"
    done
    echo "$flags" | sed -n 's/^--*config-file=//p' | while read -r file; do cat "$file"; done
    echo --listen-client-urls=http://127.0.0.1:2379
  else cat $K3S/server/db/etcd/config; fi 2>/dev/null
}

# A URL of etcd's whose address is this host's own: never a name, a peer or a link-local address.
own_etcd_url() {
  own=" 127.0.0.1 localhost $(quietly ip -o addr | awk '$4 !~ /^(169\.254|fe80)/ { sub(/\/.*/, "", $4); printf "%s [%s] ", $4, $4 }')"
  listening=$(etcd_setting listen-client-urls)
  case $listening in *//0.0.0.0:* | *'//[::]:'*) listening="$(etcd_setting advertise-client-urls),$listening" ;; esac
  echo "$listening" | tr , '\n' | sed -E 's#//(0\.0\.0\.0|\[::\]):#//127.0.0.1:#' | grep -xE 'https?://[][:alnum:].:[]+:[0-9]+' |
    while read -r url; do
      address=${url#*//}
      case $own in *" ${address%:*} "*) echo "$url" && break ;; esac
    done
}

# The caller's variables could send a request to a proxy or to another etcd.
alone() { env -i PATH="$PATH" ETCDCTL_API=3 "$@"; }
etcdctl_says() { as "ETCDCTL_API=3 etcdctl --endpoints=$URL $*" alone etcdctl --endpoints="$URL" --dial-timeout=4s --command-timeout=4s $TLS "$@"; }
gateway_says() { as "curl ${2:+-d $2 }$URL$1" alone curl -qgsS $TLS ${2:+-d "$2"} "$URL$1"; }
# Decoded, so that a key in flannel's config can be masked.
decoded() { grep -oE '"(key|value)":"[^"]*' | cut -d'"' -f4 | while read -r text; do echo "$text" | base64 -d && echo; done; }
flannel_keys_by_gateway() {
  range="{\"key\":\"$(printf %s "$1/" | base64)\",\"range_end\":\"$(printf %s "${1}0" | base64)\"}"
  as "ETCDCTL_API=3 etcdctl --endpoints=$URL get --prefix $1/" through decoded alone curl -qgfsS $TLS -d "$range" "$URL/v3/kv/range"
}

etcd_state() {
  ETCD_SETTINGS=$(quietly etcd_settings)
  [ -n "$ETCD_SETTINGS" ] && URL=$(own_etcd_url) && [ -n "$URL" ] || return 0
  ca=$(etcd_setting trusted-ca-file) cert=$(etcd_setting cert-file) key=$(etcd_setting key-file) TLS=
  for client in "${ca%/*}/healthcheck-client" "${ca%/*}/client"; do
    if [ -e "$client.crt" ]; then cert=$client.crt key=$client.key; fi
  done
  case $URL in https:*) TLS="${ca:+--cacert $ca} ${cert:+--cert $cert --key $key}" ;; esac
  if [ -n "$TLS" ] && [ "$USER_ID" != 0 ] && [ ! -r "$key" ]; then as 'etcdctl member list' denied; return; fi
  prefix=$(echo "$RUNNING" | sed -nE 's#^[^ ]*flanneld .*-etcd-prefix[= ](/[[:alnum:]._-]+/network).*#\1#p' | head -n 1)
  prefix=${prefix:-/coreos.com/network}
  # With less, a member that is only busy would be called unhealthy.
  PATIENCE=5
  if has etcdctl; then
    beside etcdctl_says member list -w json | beside etcdctl_says endpoint status -w json | beside etcdctl_says endpoint health |
      beside etcdctl_says alarm list | beside etcdctl_says get --prefix "$prefix/"
  else
    beside gateway_says /v3/cluster/member/list {} | beside gateway_says /v3/maintenance/status {} | beside gateway_says /health |
      beside gateway_says /v3/maintenance/alarm {} | beside flannel_keys_by_gateway "$prefix"
  fi | if has curl; then beside gateway_says "/v2/keys$prefix?recursive=true"; else cat; fi
}

# ---- The report

# Should a part itself hang, as on a dead network mount, what it has printed is kept.
finished() {
  read_clock
  within $((DEADLINE + 1 - NOW)) "$1" | sed "/^$ENDED [0-9]/d; s/^$ENDED late/plumbline\$ $1\\
plumbline: timed out/" | mask
}
part() { beside finished "$1"; }
programs() { printf 'plumbline$ hostname\n%s\n%s\n' "$HOST" "$RUNNING"; }

main() {
  read_clock
  DEADLINE=$((NOW + 7)) USER_ID=$(id -u)
  read -r HOST </proc/sys/kernel/hostname
  echo "==== plumbline host report 1 host=$HOST time=$(quietly date -u +%Y-%m-%dT%H:%M:%SZ) ===="
  RUNNING=$(as 'ps -eo args' processes)
  programs | mask | part machine | part network | part firewall | part cni_and_units | part program_files | part certificates |
    part services | part containers | part etcd_state | part unit_logs | part pod_logs
  echo '==== end of plumbline host report ===='
}

# Nothing runs until the whole script has arrived, and no command can read the script from standard input.
main </dev/null
