# ---- The CNI

cni() {
  for folder in /etc/cni/net.d /opt/cni/bin /run/flannel /etc/kubernetes /etc/kubernetes/manifests /var/lib/kubelet; do
    run ls "$folder"
  done
  for folder in $K3S/agent $K3S/agent/etc/cni/net.d $RKE2/agent $RKE2/agent/pod-manifests; do
    if may_exist "${folder%%/agent*}"; then run ls "$folder"; fi
  done
  for folder in $CNI_FOLDERS; do files cat "$folder"/*.conf "$folder"/*.conflist "$folder"/*.json; done
  files cat /etc/kube-flannel/net-conf.json $K3S/agent/etc/flannel/net-conf.json /etc/docker/daemon.json
  files variables /run/flannel/subnet.env
  for folder in /usr/lib/cni /usr/libexec/cni; do
    if grep -qs "$folder" /etc/containerd/config.toml || may_exist "$folder"; then run ls "$folder"; fi
  done
  reservations
  bgp_sessions
}

count_addresses() { grep -c '^[0-9]*\.' || true; }
count_veths() { grep -c ': veth' || true; }

reservations() {
  for folder in /var/lib/cni/networks/*; do
    if [ -d "$folder" ]; then as "ls $folder | grep -c '^[0-9]*\\.'" through count_addresses ls "$folder"; fi
  done
  if [ -d /var/lib/cni/networks ]; then as 'ip -o link | grep -c veth' through count_veths ip -o link; fi
}

# calicoctl asks this host's BIRD through a socket. Without the flag, it would ask the API for its version too.
bgp_sessions() {
  if [ -S /var/run/calico/bird.ctl ]; then optional calicoctl node status --allow-version-mismatch; fi
}
