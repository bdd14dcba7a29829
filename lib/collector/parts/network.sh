# ---- Devices and routes

# Of the pods' links and kube-router's tunnels, one for each MTU is enough. IPVS has an address for every Service.
without_pod_links() {
  awk '
    /^[0-9]+: / { pod = $2 ~ /^(veth|cali|lxc|tun-)[0-9a-f]+[@:]/ && seen[$5 $9]++; ipvs = $2 ~ /^kube-ipvs0[@:]/ }
    ipvs && $1 ~ /^inet/ && ++services > 8 { pod = 1 }
    !pod'
}
# busybox's ip has no -d.
addresses() { ip -d addr 2>/dev/null || ip addr; }

network() {
  as 'ip -d addr' through without_pod_links addresses
  as 'ip route' through folded_routes ip route
  as 'ip -6 route' through folded_routes ip -6 route
  run ip rule
  as 'ip neigh' through folded_neighbours ip neigh
  as 'bridge fdb show | grep dst' through folded_tunnel_entries bridge fdb show
  [ "$SCOPE" = host ] || return 0
  optional nmcli device status
  if [ ! -d /sys/module/vxlan ]; then optional modinfo -n vxlan; fi
  if has ss || ! has netstat; then run ss -lntup; else run netstat -lntup; fi
}

sysctls() {
  for key; do
    file=/proc/sys/$(echo "$key" | tr ./ /.)
    if [ -e "$file" ]; then echo "$key = $(cat "$file")"; else echo "sysctl: cannot stat $file: No such file or directory"; fi
  done
}

forwarding() {
  set -- net.ipv4.ip_forward net.ipv6.conf.all.forwarding net.ipv4.conf.all.rp_filter \
    net.bridge.bridge-nf-call-iptables net.bridge.bridge-nf-call-ip6tables
  for device in /proc/sys/net/ipv4/conf/cni0 /proc/sys/net/ipv4/conf/flannel.* /proc/sys/net/ipv4/conf/vxlan.calico; do
    if [ -e "$device" ]; then set -- "$@" "net.ipv4.conf.$(echo "${device##*/}" | tr . /).forwarding"; fi
  done
  as "sysctl $*" sysctls "$@"
}
