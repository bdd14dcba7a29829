/** Every planted secret holds this, in some case. */
export const PLANTED = /hunter2/i;

const PRIVATE_KEY = `-----BEGIN RSA PRIVATE KEY-----\n${'hunter2A'.repeat(8)}\nhunter2B==\n-----END RSA PRIVATE KEY-----\n`;
const KUBECONFIG = `clusters:
- cluster:
    server: https://10.77.0.11:6443
users:
- user:
    token: hunter2
    client-key-data: hunter2
`;
const ENV = `# the old one was hunter2
HTTPS_PROXY="http://me:hunter2@proxy.test:3128"
http_proxy=me:hunter2@proxy.test:3128
export OS_PASSWORD='two hunter2'
ANYTHING=hunter2
MULTILINE="first
hunter2=="
ETCD_ROOT_PASSWORD=hunter2
K3S_TOKEN=hunter2
KUBELET_EXTRA_ARGS=--node-ip=10.77.0.99
`;
const UNIT = `[Service]
Environment="HTTP_PROXY=http://me:hunter2@proxy.test:3128" "ANYTHING=a hunter2"
Environment=anything=hunter2
ExecStartPre=/bin/login hunter2
ExecStart=/usr/local/bin/k3s \\
    agent \\
\t'--token' \\
\t'hunter2' \\
\t'-t' 'hunter2' --datastore-endpoint='mysql://me:hunter2@tcp(db:3306)/k3s'
`;
const RANCHER = `token: hunter2
agent-token: >
  hunter2
etcd-s3-secret-key: "hunter2"
anything:
- hunter2
flannel-iface: eth1 # hunter2
`;
const POD = `apiVersion: v1
kind: Pod
metadata:
  name: extra
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"anything":"hunter2"}
spec:
  containers:
  - name: extra
    args:
    - --password=hunter2
    - --source=postgres://me:hunter2/x@db.test/k
    - --sink=me:hunter2@tcp(db:3306)/k
    - --hub=ghp_hunter2aaaaaaaaaaaaaaaaaaaaaaaaaaaaa
    - --api-key
    - hunter2
    env:
    - name: ANYTHING
      value: hunter2
    - value: hunter2
      name: BACKWARDS
    - name: LONG
      value: |
        hunter2

        hunter2
    - {name: FLOW, value: hunter2}
    - name: HTTPS_PROXY
      value: http://me:hunter2@proxy.test
    - name: vip_interface
      value: eth0
`;
const LOG = [
  'Get "https://me:hunter2@registry.test/v2/"',
  'token abcdef.hunter2hunter2hu is invalid',
  'Authorization: Bearer hunter2hunter2',
  'eyJhunter2hunter2.hunter2hunter2.hunter2',
  'K10abcdef0123456789::server:hunter2',
  'config {\\"password\\":\\"a hunter2\\"}',
  'container &Container{Name:db,Env:[]EnvVar{EnvVar{Name:A,Value:hunter2,ValueFrom:nil,},},Resources:{}} start failed',
  'kubeadm join --certificate-key hunter2',
]
  .map((message) => `E0102 03:04:05.000000       1 main.go:1] ${message}\n`)
  .join('');
const REGISTRY_LOGIN = `[plugins.cri.registry.configs."registry.test".auth]
  username = "hunter2"
  password = "hunter2"
[plugins.cri.registry.headers]
  X-Anything = ["hunter2"]
[plugins.cri.containerd.runtimes.runc.options]
  SystemdCgroup = true
`;
const CNI = `{"name":"k8s","type":"calico","policy":{"k8s_auth_token":"hunter2"},"etcd_key":"hunter2"}\n`;
const FLANNEL = '{"Network":"10.244.0.0/16","Backend":{"Type":"ipsec","PSK":"hunter2"}}\n';

/** A secret in each kind of file that the collector reads. */
export const SECRET_FILES: Record<string, string> = {
  '/etc/cni/net.d/99-extra.conf': CNI,
  '/etc/cni/net.d/calico-kubeconfig': KUBECONFIG,
  '/etc/kube-flannel/net-conf.json': FLANNEL,
  '/etc/docker/daemon.json': '{"proxies":{"http-proxy":"http://me:hunter2@proxy.test"}}\n',
  '/run/flannel/subnet.env': ENV,
  '/var/lib/kubelet/kubeadm-flags.env': ENV,
  '/etc/kubernetes/kubelet.env': ENV,
  '/etc/default/kubelet': ENV,
  '/etc/sysconfig/flanneld': ENV,
  '/etc/etcd.env': ENV,
  '/etc/etcd/etcd.conf': ENV,
  '/etc/systemd/system/k3s-agent.service.env': ENV,
  '/etc/systemd/system/k3s-agent.service': UNIT,
  '/etc/systemd/system/containerd.service.d/proxy.conf': UNIT,
  '/etc/rancher/k3s/config.yaml': RANCHER,
  '/etc/rancher/rke2/config.yaml.d/50-extra.yaml': RANCHER,
  '/etc/kubernetes/manifests/extra.yaml': POD,
  '/etc/kubernetes/manifests/extra.json': '{"env":[{"name":"A",\n  "value": "hunter2"}]}\n',
  '/var/lib/rancher/rke2/agent/pod-manifests/extra.yaml': POD,
  '/var/lib/kubelet/config.yaml': 'staticPodURLHeader:\n  X-Anything:\n  - hunter2\ncgroupDriver: systemd\n',
  '/etc/etcd/etcd.conf.yml': `name: one\ninitial-cluster-token: hunter2\nkey: |\n${PRIVATE_KEY.replace(/^(?=.)/gm, '  ')}`,
  '/etc/containerd/config.toml': REGISTRY_LOGIN,
  '/etc/crio/crio.conf':
    '[crio.runtime]\ndefault_env = [\n  "ANYTHING=hunter2",\n]\ncgroup_manager = "systemd"\n',
  '/var/lib/rancher/k3s/agent/etc/containerd/config.toml': REGISTRY_LOGIN,
  '/etc/kubernetes/cloud.conf':
    '[Global]\nauth-url=https://keystone.test\nusername=hunter2\npassword = a hunter2\n',
  '/etc/haproxy/haproxy.cfg':
    'listen stats\n  bind :9000\n  stats auth admin:hunter2\nuserlist all\n  user a password hunter2\n',
  '/etc/nginx/nginx.conf':
    'stream {\n  upstream kube_apiserver {\n  }\n}\nproxy_set_header X-Anything hunter2;\n',
  '/etc/kubernetes/kubelet.conf': KUBECONFIG,
  '/etc/kubernetes/bootstrap-kubelet.conf': KUBECONFIG,
  '/etc/kubernetes/admin.conf': KUBECONFIG,
  '/var/lib/rancher/k3s/agent/kubelet.kubeconfig': KUBECONFIG,
  '/var/lib/kubelet/pki/kubelet-client-current.pem': PRIVATE_KEY,
  '/var/log/kubelet.log': LOG + PRIVATE_KEY,
  '/var/log/pods/kube-system_extra-box_0123abcd/extra/0.log': (LOG + PRIVATE_KEY).replace(
    /^(?=.)/gm,
    '2026-01-02T03:04:05.000000000Z stderr F ',
  ),
};
