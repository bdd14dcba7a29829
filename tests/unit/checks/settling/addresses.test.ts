import { daemonSets, listOf, node, pinged, podsAt, typed } from './outputs';
import { pasteOfCase, testSettling } from '@/tests/support/settling';

const kubeadmConfig = (pods: string) =>
  `apiVersion: kubeadm.k8s.io/v1beta3\nkind: ClusterConfiguration\nnetworking:\n  podSubnet: ${pods}\n  serviceSubnet: 10.96.0.0/12\n`;

const manager = (...flags: string[]) =>
  listOf({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name: 'kube-controller-manager-cp1',
      namespace: 'kube-system',
      labels: { component: 'kube-controller-manager' },
    },
    spec: {
      nodeName: 'cp1',
      hostNetwork: true,
      containers: [{ name: 'kube-controller-manager', command: ['kube-controller-manager', ...flags] }],
    },
    status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] },
  });

const FLANNEL = typed('cp1', 'kubectl get ds -A', daemonSets('kube-flannel-ds'));
const docker0 = (address: string) =>
  `4: docker0: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 1500 qdisc noqueue state UP group default\n    link/ether 02:42:ac:11:00:01 brd ff:ff:ff:ff:ff:ff\n    inet ${address} scope global docker0`;

testSettling([
  {
    check: 'cluster-cidr-exhausted',
    paste: typed(
      'cp1',
      'kubectl describe node w9',
      '  Normal  CIDRNotAvailable  2m (x9 over 9m)  cidrAllocator  Node w9 status is now: CIDRNotAvailable',
    ),
    proves: daemonSets('kube-flannel-ds'),
    disproves: daemonSets('calico-node'),
  },
  {
    check: 'docker-bridge-overlaps-network',
    paste:
      typed('w1', 'ip addr show docker0', docker0('172.17.0.1/16')) +
      typed('w1', 'ping -c 2 172.17.40.9', pinged('172.17.40.9', 0)),
    proves: '172.17.40.9 dev docker0 FAILED',
    disproves: '172.17.40.9 dev docker0 lladdr 02:42:ac:11:28:09 REACHABLE',
  },
  {
    check: 'duplicate-node-pod-cidr',
    paste: listOf(node('w1', '10.0.0.11', {}, '10.244.1.0/24'), node('w2', '10.0.0.12', {}, '10.244.1.0/24')),
    proves: daemonSets('kube-flannel-ds'),
    disproves: daemonSets('weave-net'),
  },
  {
    check: 'host-local-ipam-leak',
    paste: pasteOfCase('host-local-ipam-leak-3'),
    proves: '12',
    disproves: '250',
  },
  {
    check: 'pod-cidr-not-assigned',
    paste:
      typed('cp1', 'kubectl get nodes -o json', listOf(node('cp1', '10.0.0.10'), node('w1', '10.0.0.11'))) +
      FLANNEL,
    proves: manager('--leader-elect=true'),
  },
  {
    check: 'pod-cidr-outside-cluster-cidr',
    paste:
      typed('cp1', 'cat kubeadm.yaml', kubeadmConfig('10.100.0.0/16')) +
      typed('cp1', 'kubectl get nodes -o json', listOf(node('cp1', '10.0.0.10', {}, '10.244.0.0/24'))) +
      FLANNEL,
    proves: manager('--allocate-node-cidrs=true', '--cluster-cidr=10.100.0.0/16'),
    disproves: manager('--allocate-node-cidrs=true', '--cluster-cidr=10.244.0.0/16'),
  },
  {
    check: 'pod-cidr-overlaps-host-network',
    paste:
      typed('w1', 'cat kubeadm.yaml', kubeadmConfig('192.168.0.0/16')) +
      typed('w1', 'ip -br addr', 'eth0             UP             192.168.1.11/24'),
    proves: podsAt(['192.168.4.7', 'w1']),
    disproves: podsAt(['10.32.0.7', 'w1']),
  },
  {
    check: 'pod-cidr-overlaps-service-cidr',
    paste: kubeadmConfig('10.100.0.0/16'),
    proves: podsAt(['10.100.1.7', 'w1']),
    disproves: podsAt(['10.32.0.7', 'w1']),
  },
  {
    check: 'pod-cidr-public-range',
    paste: kubeadmConfig('172.32.0.0/16'),
    proves: podsAt(['172.32.1.7', 'w1']),
    disproves: podsAt(['10.32.0.7', 'w1']),
  },
  {
    check: 'pods-on-docker-bridge',
    paste: typed('cp1', 'kubectl get pods -A -o wide', podsAt(['172.17.0.2', 'w1'], ['172.17.0.3', 'w2'])),
    proves: docker0('172.17.0.1/16'),
    disproves: docker0('172.18.0.1/16'),
  },
]);
