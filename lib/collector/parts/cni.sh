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
}
