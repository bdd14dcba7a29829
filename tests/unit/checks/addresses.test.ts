import { describe, expect, it } from 'vitest';
import { buildCluster } from '@/tests/support/cluster';
import { alarms, commandsOf, diagnose, outcomeOf, reportOn } from '@/tests/support/diagnose';
import {
  crashLoop,
  duplicatePodCidr,
  goSilent,
  justJoined,
  loseFlannelAnnotations,
  setPodCidrs,
  setPodIp,
} from '@/tests/support/faults';
import {
  editFlannelConfig,
  editKubeadmConfig,
  removeControlPlanePods,
  setFlagOnMasters,
} from '@/tests/support/variants';

const SMALL = { masters: 1, workers: 2 };

function setPodRange(cluster, cidr) {
  setFlagOnMasters(cluster, 'kube-controller-manager', 'cluster-cidr', cidr);
  editFlannelConfig(cluster, { Network: cidr });
}

/** Moves the range, the nodes' blocks and the pods to another /16. */
function movePodsTo(cluster, firstOctets) {
  setPodRange(cluster, `${firstOctets}.0.0/16`);
  for (const node of cluster.nodes) setPodCidrs(node, node.spec.podCIDR.replace('10.244', firstOctets));
  for (const pod of cluster.all('Pod', 'web-'))
    setPodIp(pod, pod.status.podIP.replace('10.244', firstOctets));
}

function withoutPodCidr(cluster, name) {
  setPodCidrs(cluster.node(name));
  loseFlannelAnnotations(cluster.node(name));
  cluster.podsOn(name, 'kube-flannel').forEach(crashLoop);
  cluster.remove(...cluster.podsOn(name, 'web-'));
}

describe('pod-cidr-not-assigned', () => {
  it('explains the crashing flannel pods when the controller manager assigns nothing', () => {
    const report = diagnose((cluster) => {
      setFlagOnMasters(cluster, 'kube-controller-manager', 'allocate-node-cidrs');
      setFlagOnMasters(cluster, 'kube-controller-manager', 'cluster-cidr');
      editKubeadmConfig(cluster, (config) => delete config.networking.podSubnet);
      for (const node of cluster.nodes) withoutPodCidr(cluster, node.metadata.name);
    }, SMALL);
    expect(alarms(report)).toEqual([
      'error pod-cidr-not-assigned cp-1 worker-1 worker-2',
      '  error cni-agent-not-running cp-1 worker-1 worker-2',
      '    error flannel-lease-missing worker-1 worker-2',
    ]);
    expect(report.findings[0].certainty).toBe('certain');
    expect(report.findings[0].fix.steps[0].text).toContain('--cluster-cidr=10.244.0.0/16');
  });

  it('is certain once the flags are known, and waits for a node that has just joined', () => {
    expect(diagnose((cluster) => withoutPodCidr(cluster, 'worker-2')).findings[0]).toMatchObject({
      check: 'pod-cidr-not-assigned',
      nodes: ['worker-2'],
      certainty: 'certain',
    });
    const joining = diagnose((cluster) => {
      withoutPodCidr(cluster, 'worker-2');
      justJoined(cluster, 'worker-2');
    });
    expect(alarms(joining)).toEqual([]);
  });

  it.each(['calico', 'cilium'] as const)('stays quiet under %s, which ignores podCIDR', (cni) => {
    expect(
      alarms(diagnose((cluster) => cluster.nodes.forEach((node) => setPodCidrs(node)), { cni })),
    ).toEqual([]);
  });
});

describe('cluster-cidr-exhausted', () => {
  it('blames the node that came too late, and offers a wider range', () => {
    const report = diagnose(
      (cluster) => {
        setPodRange(cluster, '10.244.0.0/22');
        withoutPodCidr(cluster, 'worker-4');
      },
      { masters: 1, workers: 4 },
    );
    expect(alarms(report).slice(0, 2)).toEqual([
      'error cluster-cidr-exhausted worker-4',
      '  error cni-agent-not-running worker-4',
    ]);
    expect(JSON.stringify(report.findings[0].fix)).toContain('--cluster-cidr=10.244.0.0/20');
    expect(outcomeOf(report, 'pod-cidr-not-assigned')).toBe('passed');
  });

  it('warns when the last block is taken, and explains nothing by that', () => {
    const report = diagnose((cluster) => {
      setPodRange(cluster, '10.244.0.0/21');
      crashLoop(cluster.podsOn('worker-1', 'kube-flannel')[0]);
    });
    expect(alarms(report)).toEqual([
      'error cni-agent-not-running worker-1',
      'warning cluster-cidr-exhausted',
    ]);
  });

  it('does not count podCIDRs that Calico ignores', () => {
    const full = (cluster) =>
      setFlagOnMasters(cluster, 'kube-controller-manager', 'cluster-cidr', '10.244.0.0/21');
    expect(alarms(diagnose(full, { cni: 'calico' }))).toEqual([]);
  });

  it("counts Cilium's own pool", () => {
    const report = diagnose(
      (cluster) => {
        cluster.get('ConfigMap', 'cilium-config').data['cluster-pool-ipv4-cidr'] = '10.32.0.0/23';
        cluster.get('CiliumNode', 'worker-2').spec.ipam = {};
        cluster.remove(...cluster.podsOn('worker-2', 'web-'));
      },
      { ...SMALL, cni: 'cilium' },
    );
    expect(alarms(report)).toEqual(['error cluster-cidr-exhausted worker-2']);
  });
});

describe('duplicate-node-pod-cidr', () => {
  it('blames both holders, above their duplicate pod addresses, and moves the newer one', () => {
    const report = diagnose((cluster) => {
      duplicatePodCidr(cluster, 'worker-4', 'worker-2');
      cluster.node('worker-2').metadata.creationTimestamp = '2026-03-01T00:00:00Z';
    });
    expect(alarms(report)).toEqual([
      'error duplicate-node-pod-cidr worker-2 worker-4',
      '  error duplicate-pod-ip worker-2 worker-4',
    ]);
    expect(commandsOf(report, 'duplicate-node-pod-cidr')).toContain('kubectl delete node worker-2');
    expect(commandsOf(report, 'duplicate-node-pod-cidr')).not.toContain('worker-4');
  });

  it('moves the node whose range swallows the others', () => {
    const report = diagnose((cluster) => setPodCidrs(cluster.node('worker-1'), '10.244.2.0/23'));
    expect(alarms(report)).toEqual(['error duplicate-node-pod-cidr cp-3 worker-1']);
    expect(commandsOf(report, 'duplicate-node-pod-cidr')).toContain('kubectl delete node worker-1');
  });

  it('is one finding when both families clash', () => {
    const report = diagnose((cluster) => duplicatePodCidr(cluster, 'worker-1', 'worker-2'), {
      dualStack: true,
      pods: 0,
    });
    expect(alarms(report)).toEqual(['error duplicate-node-pod-cidr worker-1 worker-2']);
  });

  it("judges the CNI's own ranges, not podCIDRs that it ignores", () => {
    const samePodCidr = (cluster) =>
      setPodCidrs(cluster.node('worker-2'), cluster.node('worker-1').spec.podCIDR);
    expect(alarms(diagnose(samePodCidr, { cni: 'calico' }))).toEqual([]);
    const sameCiliumRange = (cluster) =>
      (cluster.get('CiliumNode', 'worker-2').spec.ipam = cluster.get('CiliumNode', 'worker-1').spec.ipam);
    expect(alarms(diagnose(sameCiliumRange, { cni: 'cilium', pods: 0 }))).toEqual([
      'error duplicate-node-pod-cidr worker-1 worker-2',
    ]);
    const sameBlock = (cluster) =>
      (cluster.all('BlockAffinity', 'worker-2')[0].spec.cidr = cluster.all(
        'BlockAffinity',
        'worker-1',
      )[0].spec.cidr);
    expect(alarms(diagnose(sameBlock, { cni: 'calico' }))).toEqual([
      'error duplicate-node-pod-cidr worker-1 worker-2',
    ]);
  });

  it("asks for Calico's blocks when only Nodes were given", () => {
    expect(outcomeOf(reportOn(buildCluster({ cni: 'calico' }).nodes), 'duplicate-node-pod-cidr')).toBe(
      'needs-evidence',
    );
  });
});

describe('pod-cidr-outside-cluster-cidr', () => {
  const stray = (cluster) => setPodCidrs(cluster.node('worker-3'), '10.200.3.0/24');

  it("explains flannel's complaint about the same node", () => {
    expect(alarms(diagnose(stray, { pods: 0 }))).toEqual([
      'error pod-cidr-outside-cluster-cidr worker-3',
      '  error flannel-network-mismatch worker-3',
    ]);
  });

  it('is a warning under Calico until the controller manager crashes on it', () => {
    expect(alarms(diagnose(stray, { cni: 'calico' }))).toEqual([
      'warning pod-cidr-outside-cluster-cidr worker-3',
    ]);
    const crashed = (cluster) => [
      stray(cluster),
      cluster.all('Pod', 'kube-controller-manager').forEach(crashLoop),
    ];
    expect(alarms(diagnose(crashed, { cni: 'calico' }))).toEqual([
      'error pod-cidr-outside-cluster-cidr worker-3',
      '  error control-plane-component-down cp-1 cp-2 cp-3',
    ]);
  });

  it("does not take kubeadm's record for the running flag where podCIDR is unused", () => {
    const report = diagnose((cluster) => [stray(cluster), removeControlPlanePods(cluster)], {
      cni: 'calico',
    });
    expect(outcomeOf(report, 'pod-cidr-outside-cluster-cidr')).toBe('needs-evidence');
  });
});

describe('overlaps', () => {
  const ciliumPool = (cidr) => (cluster) =>
    (cluster.get('ConfigMap', 'cilium-config').data['cluster-pool-ipv4-cidr'] = cidr);

  it("finds Calico's pool over the hosts' LAN, and offers a pool that is free", () => {
    const report = diagnose(
      (cluster) => {
        cluster.get('IPPool', 'default-ipv4-ippool').spec.cidr = '192.168.0.0/16';
        cluster.remove(...cluster.all('BlockAffinity'), ...cluster.all('IPAMBlock'));
      },
      { cni: 'calico', pods: 0 },
    );
    expect(alarms(report)).toEqual(['error pod-cidr-overlaps-host-network']);
    expect(commandsOf(report, 'pod-cidr-overlaps-host-network')).toContain(
      '"cidr":"10.244.0.0/16","ipipMode":"Always"',
    );
    expect(report.network.overlaps).toEqual([
      { podRange: '192.168.0.0/16', with: 'host', other: '192.168.56.0/24' },
    ]);
  });

  it('blames only the node that lives in the pod range', () => {
    const report = diagnose(
      (cluster) => (cluster.node('worker-5').status.addresses[0].address = '172.20.255.9'),
      { cni: 'calico' },
    );
    expect(alarms(report)).toEqual(['error pod-cidr-overlaps-host-network worker-5']);
  });

  it("takes Cilium's /8 for a warning until a block collides with the hosts", () => {
    const hostsAt = (prefix) => (cluster) => {
      ciliumPool('10.0.0.0/8')(cluster);
      cluster.nodes.forEach((node, index) => (node.status.addresses[0].address = `${prefix}.${100 + index}`));
    };
    expect(alarms(diagnose(hostsAt('10.7.0'), { cni: 'cilium' }))).toEqual([
      'warning pod-cidr-overlaps-host-network',
    ]);
    expect(alarms(diagnose(hostsAt('10.32.4'), { cni: 'cilium' }))).toEqual([
      'error pod-cidr-overlaps-host-network worker-2',
    ]);
  });

  it("only notes that Cilium's default pool holds the service range", () => {
    const report = diagnose(ciliumPool('10.0.0.0/8'), { cni: 'cilium' });
    expect(report.findings.map(({ check, severity }) => `${severity} ${check}`)).toEqual([
      'info pod-cidr-overlaps-service-cidr',
    ]);
  });

  it('finds pods inside the service range', () => {
    expect(alarms(diagnose((cluster) => movePodsTo(cluster, '10.100')))).toEqual([
      'error pod-cidr-overlaps-service-cidr',
    ]);
  });

  it.each([
    ['24.24', ['warning pod-cidr-public-range']],
    ['172.32', ['warning pod-cidr-public-range']],
    ['172.31', []],
    ['100.64', []],
    ['198.19', []],
    ['241.0', []],
  ])('judges the pod range %s.0.0/16', (firstOctets, expected) => {
    expect(alarms(diagnose((cluster) => movePodsTo(cluster, firstOctets)))).toEqual(expected);
  });
});

describe('pod addresses', () => {
  const give =
    (ips, runtime = 'containerd://1.7.24') =>
    (cluster) => {
      for (const [name, ip] of Object.entries(ips)) {
        setPodIp(cluster.podsOn(name, 'web-')[0], ip as string);
        cluster.node(name).status.nodeInfo.containerRuntimeVersion = runtime;
      }
    };

  it("blames the node whose pod took another node's address, and not that other node", () => {
    expect(alarms(diagnose(give({ 'worker-2': '10.244.3.2' })))).toEqual([
      'error pod-ip-outside-node-range worker-2',
      '  error duplicate-pod-ip worker-2',
    ]);
  });

  it("allows an address that Calico borrowed from another node's block", () => {
    const borrow = (cluster) =>
      setPodIp(
        cluster.podsOn('worker-2', 'web-')[0],
        cluster
          .all('BlockAffinity', 'worker-1')[0]
          .spec.cidr.replace(/\d+\/26/, (n) => String(parseInt(n) + 40)),
      );
    expect(alarms(diagnose(borrow, { cni: 'calico' }))).toEqual([]);
  });

  it.each([
    ['finished', (pod) => (pod.status.phase = 'Succeeded')],
    ['terminating', (pod) => (pod.metadata.deletionTimestamp = '2026-03-10T11:59:00Z')],
  ])('ignores a %s pod that shares an address', (_, change) => {
    const report = diagnose((cluster) => {
      const [first, second] = cluster.podsOn('worker-1', 'web-');
      setPodIp(second, first.status.podIP);
      change(second);
    });
    expect(alarms(report)).toEqual([]);
  });

  it('does not trust the pods of a silent node', () => {
    const report = diagnose((cluster) => [
      give({ 'worker-2': '10.244.3.2' })(cluster),
      goSilent(cluster.node('worker-2')),
    ]);
    expect(alarms(report)).toEqual(['error node-not-ready worker-2']);
  });

  it("puts Docker's bridge above the stray and duplicate addresses that it gives", () => {
    const report = diagnose(
      give({ 'worker-1': '172.17.0.2', 'worker-2': '172.17.0.2' }, 'docker://20.10.7'),
      { cni: 'calico' },
    );
    expect(alarms(report)).toEqual([
      'error pods-on-docker-bridge worker-1 worker-2',
      '  error pod-ip-outside-node-range worker-1 worker-2',
      '  error duplicate-pod-ip worker-1 worker-2',
    ]);
  });

  it.each([
    ['v1.23.17', 'sudo systemctl restart kubelet', 'cri-docker'],
    ['v1.24.0', 'restart cri-docker', 'restart kubelet'],
  ])('gives a %s kubelet the fix that it can start with', (version, right, wrong) => {
    const report = diagnose((cluster) => {
      give({ 'worker-1': '172.17.0.2' }, 'docker://20.10.7')(cluster);
      cluster.node('worker-1').status.nodeInfo.kubeletVersion = version;
    });
    expect(commandsOf(report, 'pods-on-docker-bridge')).toContain(right);
    expect(commandsOf(report, 'pods-on-docker-bridge')).not.toContain(wrong);
  });

  it("knows CRI-O's sample config by its range", () => {
    expect(alarms(diagnose(give({ 'worker-3': '10.85.0.4' })))).toEqual([
      'error conflicting-cni-config worker-3',
      '  error pod-ip-outside-node-range worker-3',
    ]);
    expect(alarms(diagnose((cluster) => movePodsTo(cluster, '10.85')))).toEqual([]);
  });
});

describe('dual-stack-node-missing-ipv6-cidr', () => {
  it('blames the node that joined before the cluster became dual stack', () => {
    const report = diagnose((cluster) => setPodCidrs(cluster.node('cp-1'), '10.244.0.0/24'), {
      dualStack: true,
    });
    expect(alarms(report)).toEqual(['error dual-stack-node-missing-ipv6-cidr cp-1']);
    expect(commandsOf(report, 'dual-stack-node-missing-ipv6-cidr')).toContain(
      'kubectl label node cp-1 node-role.kubernetes.io/control-plane=',
    );
  });

  it('does not apply to a single-stack cluster', () => {
    expect(
      outcomeOf(
        diagnose(() => {}),
        'dual-stack-node-missing-ipv6-cidr',
      ),
    ).toBe('not-applicable');
  });
});
