import { describe, expect, it } from 'vitest';
import { buildCluster } from '@/tests/support/cluster';
import { alarms, commandsOf, diagnose, outcomeOf, reportOn } from '@/tests/support/diagnose';
import { crashLoop, goSilent, justJoined, loseCniConfig } from '@/tests/support/faults';
import { daemonSet } from '@/tests/support/objects';
import { asK3s, uninstall } from '@/tests/support/variants';

const templateOf = (cluster) => cluster.get('DaemonSet', 'kube-flannel-ds').spec.template.spec;

describe('cni-not-installed', () => {
  const bare = { cni: 'none', masters: 1, workers: 2, pods: 0 } as const;

  it('is one cause above every NotReady node', () => {
    const report = diagnose((cluster) => cluster.nodes.forEach(loseCniConfig), bare);
    expect(alarms(report)).toEqual([
      'error cni-not-installed',
      '  error node-not-ready cp-1 worker-1 worker-2',
    ]);
    expect(report.findings[0].certainty).toBe('certain');
  });

  it('does not explain a node that is down as well', () => {
    const report = diagnose(
      (cluster) => [cluster.nodes.forEach(loseCniConfig), goSilent(cluster.node('worker-2'))],
      bare,
    );
    expect(alarms(report)).toEqual([
      'error cni-not-installed',
      '  error node-not-ready cp-1 worker-1',
      'error node-not-ready worker-2',
    ]);
  });

  it('is only likely when the DaemonSets were not seen', () => {
    const { nodes } = buildCluster(bare);
    nodes.forEach(loseCniConfig);
    expect(reportOn(nodes).findings[0]).toMatchObject({ check: 'cni-not-installed', certainty: 'likely' });
  });

  it("stays quiet on an unknown CNI that works, and on k3s's built-in flannel", () => {
    expect(alarms(diagnose(() => {}, bare))).toEqual([]);
    const k3s = diagnose((cluster) => [asK3s(cluster), cluster.nodes.forEach(loseCniConfig)], {
      masters: 1,
      workers: 1,
    });
    expect(alarms(k3s)[0]).toBe('error cni-config-missing cp-1 worker-1');
  });
});

describe('cni-agent-not-running', () => {
  it('tells the whole story of a crashing agent', () => {
    const report = diagnose((cluster) => {
      crashLoop(cluster.podsOn('worker-2', 'kube-flannel')[0]);
      loseCniConfig(cluster.node('worker-2'));
    });
    expect(alarms(report)).toEqual([
      'error cni-agent-not-running worker-2',
      '  error cni-config-missing worker-2',
      '    error node-not-ready worker-2',
    ]);
    expect(commandsOf(report, 'cni-agent-not-running')).toMatch(
      /^kubectl -n kube-flannel logs kube-flannel-ds-\w+ /,
    );
  });

  it('names the taint that keeps the agent off', () => {
    const report = diagnose((cluster) => {
      cluster.node('worker-2').spec.taints = [{ key: 'dedicated', value: 'gpu', effect: 'NoExecute' }];
      cluster.remove(...cluster.podsOn('worker-2', 'kube-flannel'));
    });
    expect(alarms(report)).toEqual(['error cni-agent-not-running worker-2']);
    expect(report.findings[0].evidence[0].mark).toBe('dedicated:NoExecute');
    expect(report.findings[0].symptom).toBeUndefined();
    expect(commandsOf(report, 'cni-agent-not-running')).toContain(
      '"value":{"key":"dedicated","operator":"Exists"}',
    );
  });

  it('stays quiet on a Ready node that the DaemonSet does not select', () => {
    const report = diagnose((cluster) => {
      templateOf(cluster).nodeSelector = { 'kubernetes.io/os': 'linux' };
      cluster.node('worker-2').metadata.labels['kubernetes.io/os'] = 'windows';
      cluster.remove(...cluster.podsOn('worker-2', 'kube-flannel'));
    });
    expect(alarms(report)).toEqual([]);
  });

  it('gives two minutes to a new node, but none to one that has run pods', () => {
    const broken = (cluster) => {
      cluster.remove(...cluster.podsOn('worker-2', 'kube-flannel'));
      loseCniConfig(cluster.node('worker-2'));
    };
    const starting = diagnose((cluster) => [broken(cluster), justJoined(cluster, 'worker-2')]);
    expect(alarms(starting)).toEqual([]);
    expect(starting.nodes.find(({ name }) => name === 'worker-2')?.status).toBe('starting');
    const hasRunPods = diagnose((cluster) => {
      const pods = cluster.podsOn('worker-2', 'web-');
      broken(cluster);
      justJoined(cluster, 'worker-2');
      cluster.objects.push(...pods);
    });
    expect(alarms(hasRunPods)[0]).toBe('error cni-agent-not-running worker-2');
  });

  it('asks for the pods rather than calling them missing', () => {
    const cluster = buildCluster();
    expect(
      outcomeOf(reportOn([...cluster.nodes, ...cluster.all('DaemonSet')]), 'cni-agent-not-running'),
    ).toBe('needs-evidence');
  });

  it('does not apply to a flannel that runs as a host service', () => {
    const report = diagnose((cluster) => uninstall(cluster, 'kube-flannel-ds'));
    expect([alarms(report), outcomeOf(report, 'cni-agent-not-running')]).toEqual([[], 'not-applicable']);
  });
});

describe('cni-config-missing', () => {
  it("restarts that node's own agent pod", () => {
    const cluster = buildCluster();
    loseCniConfig(cluster.node('worker-4'));
    const report = reportOn(cluster.objects);
    expect(alarms(report)).toEqual(['error cni-config-missing worker-4', '  error node-not-ready worker-4']);
    expect(commandsOf(report, 'cni-config-missing')).toContain(
      `delete pod ${cluster.podsOn('worker-4', 'kube-flannel')[0].metadata.name}`,
    );
  });
});

describe('conflicting-cni-config', () => {
  const also =
    (name, container = {}, nodes = (cluster) => cluster.nodes) =>
    (cluster) =>
      cluster.objects.push(
        ...daemonSet(
          `kube-system/${name}`,
          { name, image: `lab.invalid/${name}:1`, ...container },
          nodes(cluster),
        ),
      );

  it('blames the nodes that run two CNIs', () => {
    expect(alarms(diagnose(also('weave-net', {}, (cluster) => [cluster.node('worker-1')])))).toEqual([
      'error conflicting-cni-config worker-1',
    ]);
  });

  it('takes flannel beside a Calico that only enforces policy for Canal', () => {
    const report = diagnose(
      also('calico-node', { env: [{ name: 'CALICO_NETWORKING_BACKEND', value: 'none' }] }),
    );
    expect([report.network.cni, alarms(report)]).toEqual(['canal', []]);
  });

  it('stays quiet on Multus, and on kube-router as a firewall', () => {
    expect(
      alarms(diagnose((cluster) => [also('weave-net')(cluster), also('kube-multus-ds')(cluster)])),
    ).toEqual([]);
    expect(alarms(diagnose(also('kube-router', { args: ['--run-router=false'] })))).toEqual([]);
  });
});
