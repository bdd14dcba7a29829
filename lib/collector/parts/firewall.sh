# ---- The firewall

# The chains of single Services and pods. The jumps to them stay.
PER_WORKLOAD='^(:|[^ ]* -A )(KUBE-(SVC|SEP|EXT|FW|SVL|XLB|SERVICES|NODEPORTS|POD-FW|NWPLCY)|cali-|CNI-)'
without_workload_chains() { grep -vE "$PER_WORKLOAD"; }
without_service_tables() { awk '/^table / { theirs = $3 ~ /^(kube-proxy|calico|nat|mangle|raw)$/ } !theirs'; }
saved_rules() { as "$1 -c | grep -vE '$PER_WORKLOAD'$PARTLY" through without_workload_chains as_root "$1" -c; }

# A host has the tools for the rules that it holds. An image may lack one, or the right to use it.
sees_all_rules() {
  has nft && has iptables-nft-save || return
  if has iptables-legacy-save; then iptables-legacy-save >/dev/null 2>&1; else ! grep -qs . /proc/net/ip_tables_names; fi
}

firewall() {
  # Shown as filtered, a listing can prove that a packet is dropped, but not that it passes.
  PARTLY=
  if [ "$SCOPE" = host ]; then optional iptables --version; elif ! sees_all_rules; then PARTLY=' | grep .'; fi
  if has iptables-nft-save && has iptables-legacy-save; then
    saved_rules iptables-nft-save
    saved_rules iptables-legacy-save
  else
    saved_rules iptables-save
  fi
  if has ip6tables-save; then saved_rules ip6tables-save; fi
  if has nft; then as "nft list ruleset | grep -v kube-$PARTLY" through without_service_tables nft list ruleset; fi
  if [ "$SCOPE" = host ] && has dmesg; then as "dmesg | grep 'bad checksum' | tail -n 5" through bad_checksums dmesg; fi
  if has ethtool; then
    for device in /sys/class/net/flannel.* /sys/class/net/vxlan.calico /sys/class/net/cilium_vxlan; do
      [ -e "$device" ] && as "ethtool -k ${device##*/} | grep tx-checksum" through checksum_features ethtool -k "${device##*/}"
    done
  fi
}
checksum_features() { grep tx-checksum; }
bad_checksums() { grep 'bad checksum' | tail -n 5; }
