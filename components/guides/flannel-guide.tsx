import { Command } from '@/components/ui/command';
import { Card } from '@/components/ui/section';

export const FLANNEL_GUIDE = {
  title: 'How the kubelet, the CNI and flannel fit together',
  path: '/guides/flannel',
};

const MODES: [what: string, asPod: string, asService: string][] = [
  ['Installed by', 'The kube-flannel manifest, as a DaemonSet', 'The OS package, as flanneld.service'],
  ['Its flags are in', 'The DaemonSet, with --kube-subnet-mgr', '/etc/sysconfig/flanneld'],
  [
    'The pod range is in',
    'net-conf.json in the ConfigMap kube-flannel-cfg',
    'The etcd key config, under its prefix (by default /coreos.com/network)',
  ],
  ['A node’s subnet is', 'Its Node’s spec.podCIDR', 'A lease in etcd, under subnets/'],
  ['It talks to', 'The Kubernetes API, never etcd', 'etcd, never the Kubernetes API'],
];

function Chain() {
  return (
    <Card title="How a pod gets its address">
      <ol className="list-decimal space-y-2 pl-5 marker:text-muted">
        <li>
          <strong>flanneld</strong> runs on every node. It learns the node’s subnet, writes it to{' '}
          <code>/run/flannel/subnet.env</code>, and keeps routes to the other nodes’ subnets, with VXLAN
          through the device <code>flannel.1</code>.
        </li>
        <li>
          <strong>The kubelet</strong> asks the container runtime for a new pod. It knows nothing of flannel.
        </li>
        <li>
          <strong>The runtime</strong> reads the first file in <code>/etc/cni/net.d</code>, such as{' '}
          <code>10-flannel.conflist</code>, and runs the CNI plugin that it names. With Docker before
          Kubernetes 1.24 the kubelet did this itself, and only with <code>--network-plugin=cni</code>.
        </li>
        <li>
          <strong>flannel’s CNI plugin</strong> reads <code>subnet.env</code>, joins the pod to the bridge{' '}
          <code>cni0</code>, and gives it an address from that subnet.
        </li>
      </ol>
      <p className="text-muted">
        So <code>subnet.env</code> is flanneld’s output, and differs on every node. Never edit or copy it.
      </p>
    </Card>
  );
}

function Modes() {
  return (
    <Card title="Where the real config is">
      <p>flanneld is installed in one of two ways, and neither reads the other’s settings.</p>
      <table className="data-table">
        <thead>
          <tr>
            <th />
            <th>As a pod (usual with kubeadm)</th>
            <th>As a service on the host</th>
          </tr>
        </thead>
        <tbody>
          {MODES.map(([what, asPod, asService]) => (
            <tr key={what}>
              <td className="whitespace-nowrap text-muted">{what}</td>
              <td>{asPod}</td>
              <td>{asService}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p>
        If the package is installed but flannel runs as a pod, nothing uses{' '}
        <code>/etc/sysconfig/flanneld</code>. Its etcd address, <code>127.0.0.1:2379</code>, is only the
        package’s default, and changing it has no effect. k3s is a third case: flannel runs inside k3s, and
        takes its <code>--flannel-*</code> flags.
      </p>
    </Card>
  );
}

function Which() {
  return (
    <Card title="Which one you run">
      <p>A flannel pod on every node, and an inactive service, mean the first.</p>
      <Command text="kubectl get pods --all-namespaces -l app=flannel -o wide" />
      <Command text="systemctl is-active flanneld" />
      <p>
        Then this is its config. The namespace is <code>kube-system</code> before flannel 0.19, and{' '}
        <code>kube-flannel</code> since. flanneld reads it only when it starts.
      </p>
      <Command text="kubectl get configmap --all-namespaces --field-selector metadata.name=kube-flannel-cfg -o yaml" />
    </Card>
  );
}

export function FlannelGuide() {
  return (
    <div className="space-y-5 leading-relaxed [&_:not(pre)>code]:text-[13px] [&_:not(pre)>code]:whitespace-nowrap [&_strong]:font-semibold">
      <h1 className="text-2xl font-semibold tracking-tight">{FLANNEL_GUIDE.title}</h1>
      <Chain />
      <Modes />
      <Which />
    </div>
  );
}
