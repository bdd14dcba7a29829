import { describe, expect, it } from 'vitest';
import { linkBetween } from '@/lib/report/links';
import { buildCluster } from '@/tests/support/cluster';
import { alarms, commandsOf, diagnose, observed, outcomeOf, reportOn } from '@/tests/support/diagnose';
import {
  advertise,
  crashLoop,
  duplicateVtepMac,
  goSilent,
  loseFlannelAnnotations,
} from '@/tests/support/faults';
import { addressOf, daemonSet, FLANNEL } from '@/tests/support/objects';
import {
  asK3s,
  ATOMIC,
  COREOS,
  editFlannelConfig,
  editKubeadmConfig,
  flannelInEtcd,
} from '@/tests/support/variants';

const SMALL = { masters: 1, workers: 2 };
const namesOf = (cluster) => cluster.nodes.map(({ metadata }) => metadata.name);
const linkState = (report, ...names) =>
  linkBetween(
    report,
    ...(names.map((name) => report.nodes.find((node) => node.name === name)) as [never, never]),
  )?.state;

function setAddresses(cluster, name, internal, external?, advertised = internal) {
  const addresses = [
    internal && { type: 'InternalIP', address: internal },
    external && { type: 'ExternalIP', address: external },
  ];
  cluster.node(name).status.addresses = addresses.filter(Boolean);
  advertise(cluster, advertised, name);
}

describe('flannel-network-mismatch', () => {
  it("is the cause of the crashing pods, and corrects flannel's config rather than the nodes", () => {
    const report = diagnose((cluster) => {
      editFlannelConfig(cluster, { Network: '10.5.0.0/16' });
      cluster.all('Pod', 'kube-flannel').forEach(crashLoop);
    }, SMALL);
    expect(alarms(report)).toEqual([
      'error flannel-network-mismatch cp-1 worker-1 worker-2',
      '  error cni-agent-not-running cp-1 worker-1 worker-2',
    ]);
    expect(report.findings[0].fix.steps[0]).toMatchObject({
      text: expect.stringContaining('10.244.0.0/16'),
      command: 'kubectl -n kube-flannel edit configmap kube-flannel-cfg',
    });
  });

  it('asks for the config when only Nodes were given', () => {
    expect(outcomeOf(reportOn(buildCluster().nodes), 'flannel-network-mismatch')).toBe('needs-evidence');
  });
});

describe('flannel-wrong-interface', () => {
  const natOnWorker3 = (cluster) => advertise(cluster, '10.0.2.15', 'worker-3');

  it("blames the one node on its NAT interface, breaks its links alone, and pins the node's own address", () => {
    const report = diagnose(natOnWorker3);
    expect(alarms(report)).toEqual(['error flannel-wrong-interface worker-3']);
    expect(report.findings[0].certainty).toBe('certain');
    expect([linkState(report, 'cp-1', 'worker-3'), linkState(report, 'cp-1', 'worker-2')]).toEqual([
      'broken',
      'agrees',
    ]);
    expect(commandsOf(report, 'flannel-wrong-interface')).toContain(
      `kubectl annotate node worker-3 --overwrite ${FLANNEL}node-public-ip=192.168.56.23`,
    );
  });

  it('does not offer that annotation to a flannel too old to read it', () => {
    const report = diagnose((cluster) => {
      natOnWorker3(cluster);
      cluster.get('DaemonSet', 'kube-flannel-ds').spec.template.spec.containers[0].image =
        'lab.invalid/flannel:v0.22.0';
    });
    expect(commandsOf(report, 'flannel-wrong-interface')).toBe(
      String.raw`kubectl set env -n kube-flannel daemonset/kube-flannel-ds -c '*flannel*' 'FLANNELD_IFACE_REGEX=^(192\.168\.56\.)'`,
    );
  });

  it("blames every node that shares an address, with k3s's own setting as the fix", () => {
    const report = diagnose(
      (cluster) => [asK3s(cluster), advertise(cluster, '10.0.2.15', ...namesOf(cluster))],
      SMALL,
    );
    expect(alarms(report)).toEqual(['error flannel-wrong-interface cp-1 worker-1 worker-2']);
    expect(report.findings[0].fix.steps[0].text).toContain('flannel-iface');
  });

  it('does not blame the real owner of a shared address', () => {
    expect(alarms(diagnose((cluster) => advertise(cluster, '192.168.56.21', 'worker-2')))).toEqual([
      'error flannel-wrong-interface worker-2',
    ]);
  });

  it('finds a NAT address that the kubelet reports too', () => {
    expect(alarms(diagnose((cluster) => setAddresses(cluster, 'worker-2', '10.0.2.15')))).toEqual([
      'error flannel-wrong-interface worker-2',
    ]);
  });

  it('blames the one node that is off the data network', () => {
    const report = diagnose((cluster) =>
      namesOf(cluster)
        .slice(1)
        .forEach((name, index) => advertise(cluster, `172.30.0.${index + 2}`, name)),
    );
    expect(report.findings).toMatchObject([
      { check: 'flannel-wrong-interface', nodes: ['cp-1'], certainty: 'likely' },
    ]);
  });

  it.each([
    [
      'a data network',
      (cluster) => namesOf(cluster).forEach((name, index) => advertise(cluster, `172.30.${index}.2`, name)),
    ],
    ['a second address on the same LAN', (cluster) => advertise(cluster, '192.168.56.200', 'worker-1')],
    ['nodes in several routed subnets', (cluster) => setAddresses(cluster, 'worker-1', '10.20.0.7')],
    [
      '10.0.2.15 as an ordinary address',
      (cluster) => namesOf(cluster).forEach((name, index) => setAddresses(cluster, name, `10.0.${index}.15`)),
    ],
    [
      'an address that an admin chose',
      (cluster) => {
        advertise(cluster, '172.30.0.9', 'worker-1');
        cluster.node('worker-1').metadata.annotations[`${FLANNEL}public-ip-overwrite`] = '172.30.0.9';
      },
    ],
  ])('stays quiet on %s', (_, change) => {
    expect(alarms(diagnose(change))).toEqual([]);
  });

  it('stays quiet on a single node, and on a dead Node whose address was reused', () => {
    expect(
      alarms(diagnose((cluster) => advertise(cluster, '10.0.2.15', 'cp-1'), { masters: 1, workers: 0 })),
    ).toEqual([]);
    const replaced = diagnose((cluster) => [
      setAddresses(cluster, 'worker-2', '192.168.56.21'),
      goSilent(cluster.node('worker-1')),
    ]);
    expect(alarms(replaced)).toEqual(['error node-not-ready worker-1']);
  });
});

describe('flannel-endpoint-behind-nat', () => {
  it('blames the cloud node whose peers have only public addresses', () => {
    const report = diagnose((cluster) => {
      setAddresses(cluster, 'cp-1', '203.0.113.10');
      setAddresses(cluster, 'worker-1', '203.0.113.11');
      setAddresses(cluster, 'worker-2', '172.31.4.9', '198.51.100.7');
    }, SMALL);
    expect(alarms(report)).toEqual(['error flannel-endpoint-behind-nat worker-2']);
    expect(commandsOf(report, 'flannel-endpoint-behind-nat')).toContain('public-ip-overwrite=198.51.100.7');
  });

  const inCloud =
    (...privateIps) =>
    (cluster) =>
      namesOf(cluster).forEach((name, index) =>
        setAddresses(cluster, name, privateIps[index], `198.51.100.${index + 1}`),
      );

  it('finds nodes in separate private networks that joined over a public address', () => {
    const report = diagnose((cluster) => {
      inCloud('10.0.0.4', '10.8.0.4', '10.9.0.4')(cluster);
      editKubeadmConfig(cluster, (config) => (config.controlPlaneEndpoint = '198.51.100.1:6443'));
    }, SMALL);
    expect(alarms(report)).toEqual(['error flannel-endpoint-behind-nat cp-1 worker-1 worker-2']);
  });

  it('stays quiet on one routed network whose nodes also have public addresses', () => {
    expect(alarms(diagnose(inCloud('172.31.4.9', '172.31.20.9', '172.31.36.9'), SMALL))).toEqual([]);
    expect(alarms(diagnose(inCloud('10.128.0.2', '10.132.0.2', '10.140.0.2'), SMALL))).toEqual([]);
  });
});

describe('flannel-backend-mixed', () => {
  const annotate = (name, key, value) => (cluster) =>
    (cluster.node(name).metadata.annotations[FLANNEL + key] = value);

  it('blames the odd node, and breaks only the links between the sides', () => {
    const report = diagnose((cluster) => [
      annotate('worker-2', 'backend-type', 'host-gw')(cluster),
      annotate('worker-2', 'backend-data', 'null')(cluster),
    ]);
    expect(alarms(report)).toEqual(['error flannel-backend-mixed worker-2']);
    expect([linkState(report, 'worker-1', 'worker-2'), linkState(report, 'worker-1', 'worker-3')]).toEqual([
      'broken',
      'agrees',
    ]);
  });

  it('lets the config decide between two nodes', () => {
    const report = diagnose(annotate('cp-1', 'backend-type', 'wireguard'), { masters: 1, workers: 1 });
    expect(alarms(report)).toEqual(['error flannel-backend-mixed cp-1']);
  });

  it('compares VNIs only where flannel is new enough to advertise one', () => {
    const data = (fields) =>
      annotate('worker-2', 'backend-data', JSON.stringify({ ...fields, VtepMAC: '6e:00:00:00:00:99' }));
    expect(alarms(diagnose(data({ VNI: 4096 })))).toEqual(['error flannel-backend-mixed worker-2']);
    expect(alarms(diagnose(data({})))).toEqual([]);
  });
});

describe('flannel-lease-missing', () => {
  it('blames a worker without annotations, and only notes such a master', () => {
    const report = diagnose((cluster) =>
      ['worker-5', 'cp-2'].map(cluster.node).forEach(loseFlannelAnnotations),
    );
    expect(report.findings.map(({ severity, check, nodes }) => [severity, check, nodes])).toEqual([
      ['error', 'flannel-lease-missing', ['worker-5']],
      ['info', 'control-plane-outside-overlay', ['cp-2']],
    ]);
    expect([linkState(report, 'worker-5', 'cp-1'), linkState(report, 'worker-5', 'cp-2')]).toEqual([
      'broken',
      undefined,
    ]);
  });

  it('takes a malformed annotation for unknown, not for missing', () => {
    const report = diagnose((cluster) => advertise(cluster, 'not-an-address', 'worker-5'));
    expect([alarms(report), report.verdict.level, linkState(report, 'worker-5', 'cp-1')]).toEqual([
      [],
      'unknown',
      'unknown',
    ]);
  });
});

describe('flannel with its subnets in etcd', () => {
  const workers = () => buildCluster({ cni: 'none', masters: 0, workers: 3, pods: 0 }).nodes;
  const agent = (nodes, version, ...args) =>
    daemonSet(
      'kube-system/kube-flannel-ds',
      {
        name: 'kube-flannel',
        image: `lab.invalid/flannel:${version}`,
        args: ['--etcd-endpoints=https://192.168.56.5:2379', ...args],
      },
      nodes,
    );

  it('draws each worker with its lease, whatever its podCIDR, and notes the masters outside', () => {
    const nodes = workers();
    const report = reportOn(nodes, ...flannelInEtcd(nodes), observed('apiServer', { ip: '192.168.56.11' }));
    expect(report.nodes.map(({ name, podCidrs }) => `${name} ${podCidrs}`)).toEqual([
      '192.168.56.11 ',
      'worker-1 10.244.40.0/24',
      'worker-2 10.244.41.0/24',
      'worker-3 10.244.42.0/24',
    ]);
    expect(report.findings).toMatchObject([{ check: 'control-plane-outside-overlay', severity: 'info' }]);
  });

  it('blames a worker without a lease', () => {
    const nodes = workers();
    expect(alarms(reportOn(nodes, ...flannelInEtcd(nodes.slice(1))))).toEqual([
      'error flannel-lease-missing worker-1',
    ]);
  });

  it('does not call leases missing that are held under a second network', () => {
    const nodes = workers();
    const onDataNetwork = nodes.map((node) => ({
      status: { addresses: [{ address: addressOf(node).replace('192.168.56', '172.30.0') }] },
    }));
    const report = reportOn(nodes, ...flannelInEtcd(onDataNetwork));
    expect([alarms(report), outcomeOf(report, 'flannel-lease-missing')]).toEqual([[], 'needs-evidence']);
  });

  it('says which other prefix has the config', () => {
    const nodes = workers();
    const report = reportOn([...nodes, ...agent(nodes, 'v0.11.0')], ...flannelInEtcd([], { prefix: ATOMIC }));
    expect(alarms(report)).toEqual([
      'error flannel-etcd-config-missing',
      '  error flannel-lease-missing worker-1 worker-2 worker-3',
    ]);
    expect(commandsOf(report, 'flannel-etcd-config-missing')).toBe(
      `ETCDCTL_API=2 etcdctl set ${COREOS}/config "$(ETCDCTL_API=2 etcdctl get ${ATOMIC}/config)"`,
    );
  });

  it.each([
    ['v0.17.0', 'etcd-v3', 'failed'],
    ['v0.18.0', 'etcd-v2', 'failed'],
    ['v0.17.0', 'etcd-v2', 'passed'],
    ['v0.18.0', 'etcd-v3', 'passed'],
  ])('judges flannel %s with its config in %s', (version, store, outcome) => {
    const nodes = workers();
    const report = reportOn(
      [...nodes, ...agent(nodes, version)],
      ...flannelInEtcd([], { prefix: COREOS, store }),
    );
    expect([
      outcomeOf(report, 'flannel-etcd-api-mismatch'),
      outcomeOf(report, 'flannel-etcd-config-missing'),
    ]).toEqual([outcome, 'passed']);
  });

  it('ignores old keys in etcd once flannel takes its subnets from the API', () => {
    const cluster = buildCluster();
    const report = reportOn(
      cluster.objects,
      ...flannelInEtcd(cluster.nodes.slice(4), { network: '24.24.0.0/16' }),
    );
    expect([alarms(report), report.network.podRanges]).toEqual([[], ['10.244.0.0/16']]);
  });
});

describe('vtep-mac-duplicate', () => {
  it('blames both nodes, and cites a shared machine-id without ranking beneath it', () => {
    const report = diagnose((cluster) => {
      duplicateVtepMac(cluster, 'worker-1', 'worker-4');
      cluster.node('worker-4').status.nodeInfo.machineID = cluster.node('worker-1').status.nodeInfo.machineID;
    });
    expect(alarms(report)).toEqual([
      'error vtep-mac-duplicate worker-1 worker-4',
      'warning duplicate-machine-id worker-1 worker-4',
    ]);
    expect(commandsOf(report, 'vtep-mac-duplicate').split('\n')).toEqual([
      expect.stringContaining('/etc/machine-id'),
      `kubectl annotate node worker-4 ${FLANNEL}backend-data-`,
      'sudo ip link delete flannel.1',
      expect.stringMatching(/^kubectl -n kube-flannel delete pod /),
    ]);
    expect([linkState(report, 'worker-1', 'worker-4'), linkState(report, 'worker-1', 'cp-1')]).toEqual([
      'broken',
      'unknown',
    ]);
  });

  it('compares MACs without regard to case', () => {
    const report = diagnose((cluster) => {
      duplicateVtepMac(cluster, 'worker-1', 'worker-4');
      const { annotations } = cluster.node('worker-4').metadata;
      annotations[`${FLANNEL}backend-data`] = annotations[`${FLANNEL}backend-data`].replace(
        '6e:21:b4',
        '6E:21:B4',
      );
    });
    expect(alarms(report)).toEqual(['error vtep-mac-duplicate worker-1 worker-4']);
  });
});
