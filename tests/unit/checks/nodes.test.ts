import { describe, expect, it } from 'vitest';
import { buildCluster } from '@/tests/support/cluster';
import { alarms, commandsOf, diagnose, observed, outcomeOf, reportOn } from '@/tests/support/diagnose';
import { crashLoop, goSilent, justJoined, loseCniConfig, setCondition } from '@/tests/support/faults';
import { asK3s } from '@/tests/support/variants';

const infoOf = (cluster, name) => cluster.node(name).status.nodeInfo;

describe('node-not-ready', () => {
  it('keeps a silent node apart from one whose cause is known', () => {
    const report = diagnose((cluster) => [
      goSilent(cluster.node('worker-1')),
      loseCniConfig(cluster.node('worker-2')),
    ]);
    expect(alarms(report)).toEqual([
      'error cni-config-missing worker-2',
      '  error node-not-ready worker-2',
      'error node-not-ready worker-1',
    ]);
  });

  it('gives no grace to a new node that has gone silent', () => {
    const report = diagnose((cluster) => [
      justJoined(cluster, 'worker-1'),
      goSilent(cluster.node('worker-1')),
    ]);
    expect(alarms(report)).toEqual(['error node-not-ready worker-1']);
  });

  it('counts NetworkUnavailable', () => {
    const report = diagnose(
      (cluster) => setCondition(cluster.node('worker-1'), 'NetworkUnavailable', 'True', 'CalicoIsDown'),
      { cni: 'calico' },
    );
    expect(alarms(report)).toEqual(['error node-not-ready worker-1']);
  });

  it("names the installer's own unit", () => {
    const report = diagnose((cluster) => [asK3s(cluster), goSilent(cluster.node('worker-1'))], {
      masters: 1,
    });
    expect(commandsOf(report, 'node-not-ready')).toContain('journalctl -u k3s-agent');
  });
});

describe('host-disk-full', () => {
  it('explains the agent that it evicted', () => {
    const report = diagnose((cluster) => {
      setCondition(cluster.node('worker-3'), 'DiskPressure', 'True', 'KubeletHasDiskPressure');
      crashLoop(cluster.podsOn('worker-3', 'kube-flannel')[0]);
    });
    expect(alarms(report)).toEqual([
      'error host-disk-full worker-3',
      '  error cni-agent-not-running worker-3',
    ]);
  });
});

describe('node-not-registered', () => {
  const expecting = (...hosts) => diagnose(() => {}, {}, observed('expectedHost', ...hosts));

  it('draws an expected host that is no Node as never joined', () => {
    const report = expecting({ name: 'worker-6', address: '192.168.56.26', roles: ['worker'] });
    expect(alarms(report)).toEqual(['error node-not-registered worker-6']);
    expect(report.nodes.at(-1)).toMatchObject({
      name: 'worker-6',
      registered: false,
      status: 'never-joined',
      addresses: ['192.168.56.26'],
    });
  });

  it('matches by full name or address, and expects no Node of a balancer', () => {
    const report = expecting(
      { name: 'worker-1.example.org', roles: ['worker'] },
      { name: 'rack4-u12', address: '192.168.56.22', roles: [] },
      { name: 'lb', roles: ['load-balancer'] },
    );
    expect([alarms(report), report.nodes.length]).toEqual([[], 9]);
  });

  it('asks for the Nodes when none were listed', () => {
    const report = reportOn([], observed('expectedHost', { name: 'worker-1', roles: ['worker'] }));
    expect([outcomeOf(report, 'node-not-registered'), report.nodes[0].registered]).toEqual([
      'needs-evidence',
      null,
    ]);
  });
});

describe('duplicate-machine-id', () => {
  const clone =
    (...fields) =>
    (cluster) =>
      fields.forEach((field) => (infoOf(cluster, 'worker-2')[field] = infoOf(cluster, 'worker-1')[field]));

  it.each([[['machineID']], [['systemUUID']], [['machineID', 'systemUUID']]])(
    'warns once of a shared %s',
    (fields) => {
      expect(alarms(diagnose(clone(...fields)))).toEqual(['warning duplicate-machine-id worker-1 worker-2']);
    },
  );

  it('stays quiet on containers of one host, and on empty ids', () => {
    expect(alarms(diagnose(clone('systemUUID', 'bootID')))).toEqual([]);
    expect(
      alarms(diagnose((cluster) => cluster.nodes.forEach(({ status }) => (status.nodeInfo.machineID = '')))),
    ).toEqual([]);
  });
});

describe('duplicate-internal-ip', () => {
  it('blames the nodes that share it, and keeps them apart', () => {
    const report = diagnose(
      (cluster) =>
        ['worker-1', 'worker-2'].forEach(
          (name) => (cluster.node(name).status.addresses[0].address = '10.0.2.15'),
        ),
      { cni: 'calico' },
    );
    expect([alarms(report), report.nodes.length]).toEqual([
      ['error duplicate-internal-ip worker-1 worker-2'],
      8,
    ]);
  });
});

describe('version-skew-unsupported', () => {
  it.each([
    ['v1.35.0', ['warning version-skew-unsupported worker-1']],
    ['v1.34.9', []],
    ['v1.31.0', []],
    ['v1.30.14', ['warning version-skew-unsupported worker-1']],
  ])('judges a %s kubelet under v1.34', (version, expected) => {
    expect(alarms(diagnose((cluster) => (infoOf(cluster, 'worker-1').kubeletVersion = version)))).toEqual(
      expected,
    );
  });

  it('allows only two releases before 1.25', () => {
    const { nodes } = buildCluster({ masters: 0, workers: 2 });
    ['v1.24.0', 'v1.23.0'].forEach(
      (version, index) => (nodes[index].status.nodeInfo.kubeletVersion = version),
    );
    expect(alarms(reportOn(nodes, observed('cluster', { version: 'v1.26.1' })))).toEqual([
      'warning version-skew-unsupported worker-2',
    ]);
  });

  it('stays quiet while masters are upgraded one by one', () => {
    const report = diagnose((cluster) => {
      infoOf(cluster, 'cp-1').kubeletVersion = 'v1.35.0';
      for (const { spec } of cluster.podsOn('cp-1', 'kube-').filter(({ metadata }) => metadata.labels.tier)) {
        spec.containers[0].image = spec.containers[0].image.replace('v1.34.3', 'v1.35.0');
      }
    });
    expect(alarms(report)).toEqual([]);
  });
});

describe('cloud-provider-uninitialized-taint', () => {
  const taint = (cluster) =>
    (cluster.node('worker-1').spec.taints = [
      { key: 'node.cloudprovider.kubernetes.io/uninitialized', value: 'true', effect: 'NoSchedule' },
    ]);

  it('blames a node that has waited, and not one that has just joined', () => {
    expect(alarms(diagnose(taint))).toEqual(['error cloud-provider-uninitialized-taint worker-1']);
    expect(alarms(diagnose((cluster) => [taint(cluster), justJoined(cluster, 'worker-1')]))).toEqual([]);
  });
});

describe('apiserver-unreachable', () => {
  const contact = (server, code) =>
    diagnose(() => {}, {}, observed('apiContact', { server, failure: { code, message: 'It failed.' } }));

  it('blames a master only when the address is its own', () => {
    expect(alarms(contact('https://192.168.56.12:6443', 'refused'))).toEqual([
      'error apiserver-unreachable cp-2',
    ]);
    expect(alarms(contact('https://192.168.56.10:6443', 'refused'))).toEqual(['error apiserver-unreachable']);
  });

  it('blames no master for a fault in our own network', () => {
    expect(contact('https://cp-2:6443', 'dns').findings).toMatchObject([{ nodes: [], certainty: 'likely' }]);
  });

  it.each(['credential-expired', 'credential-refused', 'wrong-ca', 'forbidden'])(
    'is no finding when the server answered: %s',
    (code) => {
      expect(alarms(contact('https://192.168.56.12:6443', code))).toEqual([]);
    },
  );
});
