import { expect, it } from 'vitest';
import { adviceOf, installersIn } from '@/tests/support/installers';
import { diagnosePaste } from '@/tests/support/paste';

const node = ({ name = 'oak', labels = {}, annotations = {}, spec = {}, osImage = 'Linux' } = {}) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name, labels: { 'node-role.kubernetes.io/control-plane': '', ...labels }, annotations },
  spec,
  status: { addresses: [{ type: 'InternalIP', address: '10.0.0.1' }], nodeInfo: { osImage } },
});
const dump = (...items) => JSON.stringify({ apiVersion: 'v1', items, kind: 'List' }, null, 4);

const SOCKET = { 'kubeadm.alpha.kubernetes.io/cri-socket': '/run/containerd/containerd.sock' };
const OPENSHIFT = { labels: { 'node.openshift.io/os_id': 'scos' } };

it.each([
  ['kubeadm', dump(node({ annotations: SOCKET }))],
  ['kind', dump(node({ annotations: SOCKET, spec: { providerID: 'kind://docker/a/oak' } }))],
  [null, dump(node({ annotations: SOCKET, labels: { 'minikube.k8s.io/name': 'a' } }))],
  ['openshift', dump(node(OPENSHIFT))],
  ['openshift', 'NAME="CentOS Stream CoreOS"\nPRETTY_NAME="CentOS Stream CoreOS 418.9"\nID=scos'],
  [
    'openshift',
    'apiVersion: kubecontrolplane.config.openshift.io/v1\nextendedArguments:\n  cluster-cidr:\n  - 10.132.0.0/14',
  ],
  ['talos', '$ talosctl -n oak dmesg\n[talos] boot sequence: done'],
])('names the installer %s', (installer, text) =>
  expect(diagnosePaste(text).cluster.installer).toBe(installer),
);

it.each([
  ['talos', { osImage: 'Talos (v1.9.0)' }, 'talosctl -n oak etcd alarm disarm'],
  ['openshift', OPENSHIFT, 'cluster-backup.sh'],
])("gives a full etcd under %s that installer's own steps", (installer, marks, step) => {
  const alarm = 'root@oak:~# etcdctl alarm list\nmemberID:13803658152347727308 alarm:NOSPACE';
  const advice = adviceOf(diagnosePaste(dump(node(marks)), alarm), 'etcd-nospace');
  expect(advice).toContain(step);
  expect(advice).not.toMatch(/systemctl|undefined/);
  expect(installersIn(advice).filter((id) => id !== installer)).toEqual([]);
});

it("reads OVN-Kubernetes's ranges and tunnel", () => {
  const annotations = { 'k8s.ovn.org/node-subnets': '{"blue":["10.9.0.0/24"],"default":["10.129.0.0/23"]}' };
  const config = {
    apiVersion: 'operator.openshift.io/v1',
    kind: 'Network',
    metadata: { name: 'cluster' },
    spec: {
      clusterNetwork: [{ cidr: '10.128.0.0/14', hostPrefix: 23 }],
      serviceNetwork: ['172.30.0.0/16'],
      defaultNetwork: { type: 'OVNKubernetes', ovnKubernetesConfig: { genevePort: 6082, mtu: 1400 } },
    },
  };
  expect(diagnosePaste(dump(node({ annotations }), config)).network).toMatchObject({
    summary: 'OVN-Kubernetes Geneve, UDP 6082, MTU 1400',
    serviceRanges: ['172.30.0.0/16'],
    pools: [{ cidr: '10.128.0.0/14', capacity: 512, blocks: [{ cidr: '10.129.0.0/23', node: 'oak' }] }],
    strayBlocks: [],
  });
});

it.each([
  ['10.244.0.0/16', ['10.244.0.0/16']],
  ['10.100.0.0/16', []],
  ['10.0.0.0/8', []],
])("takes the cluster's %s for Calico's pool only if it fits", (range, podRanges) => {
  const annotations = {
    'projectcalico.org/IPv4Address': '10.0.0.1/24',
    'projectcalico.org/IPv4IPIPTunnelAddr': '10.244.3.1',
  };
  const proxy = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'kube-proxy' },
    data: { 'config.conf': `clusterCIDR: ${range}\n` },
  };
  expect(diagnosePaste(dump(node({ annotations }), proxy)).network).toMatchObject({
    podRanges,
    dataPath: { backend: 'ipip', assumed: true },
  });
});

it("reads Cilium's settings from its agent's and its operator's logs", () => {
  const log = (...flags) => flags.map((flag) => `level=info msg="  --${flag}" subsys=daemon`).join('\n');
  const { network } = diagnosePaste(
    log("ipam='cluster-pool'", "routing-mode='tunnel'", "tunnel-protocol='geneve'"),
    log("cluster-pool-ipv4-cidr='10.8.0.0/16'", "ipam='cluster-pool'"),
  );
  expect(network).toMatchObject({ summary: 'Cilium Geneve, UDP 6081', podRanges: ['10.8.0.0/16'] });
});

it("marks flannel's port as assumed when only the Nodes were seen", () => {
  const annotations = Object.fromEntries(
    Object.entries({
      'kube-subnet-manager': 'true',
      'backend-type': 'vxlan',
      'backend-data': '{"VNI":4096}',
      'public-ip': '10.0.0.1',
    }).map(([key, value]) => [`flannel.alpha.coreos.com/${key}`, value]),
  );
  expect(diagnosePaste(dump(node({ annotations }))).network.dataPath).toMatchObject({
    transport: 'UDP 4789',
    assumed: true,
  });
});

it.each(['projectcalico.org/v3', 'crd.projectcalico.org/v1'])(
  'patches a pool of %s in that group',
  (apiVersion) => {
    const pool = {
      apiVersion,
      kind: 'IPPool',
      metadata: { name: 'main' },
      spec: { cidr: '10.244.0.0/16', ipipMode: 'Always' },
    };
    const report = diagnosePaste(
      `$ kubectl get ippools -o json\n${dump(pool)}`,
      'root@oak:~# iptables -S\n-P INPUT ACCEPT\n-P FORWARD ACCEPT\n-P OUTPUT ACCEPT\n-A INPUT -p ipencap -j DROP',
    );
    expect(adviceOf(report, 'ipip-blocked')).toContain(`patch ippools.${apiVersion.split('/')[0]} main`);
  },
);

it("leaves OpenShift's missing network to its operator", () => {
  const unready = node(OPENSHIFT);
  unready.status.conditions = [{ type: 'Ready', status: 'False', message: 'NetworkReady=false' }];
  const [{ check, fix }] = diagnosePaste(dump(unready)).findings;
  expect([check, fix.steps.map(({ command }) => command)]).toEqual([
    'cni-not-installed',
    ['oc describe clusteroperator network'],
  ]);
});

it("draws no machine for the API server that a provider runs for k3s's agents", () => {
  const agent = node();
  agent.metadata.labels = { 'kubernetes.civo.com/civo-node-pool': 'a' };
  const endpoints =
    '$ kubectl get endpoints kubernetes\nNAME         ENDPOINTS          AGE\nkubernetes   203.0.113.9:6443   9d\n';
  expect(diagnosePaste(dump(agent), endpoints).nodes.map(({ name }) => name)).toEqual(['oak']);
});
