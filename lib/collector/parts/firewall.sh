# ---- The firewall

without_service_rules() { grep -vE 'KUBE-(SVC|SEP|EXT|FW|SVL)-|cali-|CNI-'; }
without_service_tables() { awk '/^table / { theirs = $3 ~ /^(kube-proxy|calico|nat)$/ } !theirs'; }

firewall() {
  as "iptables-save | grep -vE 'KUBE-(SVC|SEP|EXT|FW|SVL)-|cali-|CNI-'" through without_service_rules as_root iptables-save
  if has nft; then as 'nft list ruleset | grep -v kube-' through without_service_tables nft list ruleset; fi
}
