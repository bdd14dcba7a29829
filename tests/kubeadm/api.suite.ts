import { describe, expect, it } from 'vitest';
import { follow, lab, run, reportOf, untilAlarms } from './cluster';
import { diagnoseOn } from '@/tests/lab/hosts-lab';
import { diagnosePaste } from '@/tests/support/paste';

/** The controller manager may skip a block, so no test can know these beforehand. */
const podCidrOf = (node: string) =>
  lab.kubectl('get', 'node', node, '--ignore-not-found', '-o', 'jsonpath={.spec.podCIDR}');

describe('a real kubeadm cluster', () => {
  it('is described rightly and raises nothing', async () => {
    const { code, report: healthy } = await diagnoseOn(lab, ...lab.etcdFlags);
    expect({ code, findings: healthy.findings, verdict: healthy.verdict.level }).toEqual({
      code: 0,
      findings: [],
      verdict: 'ok',
    });
    expect(healthy.cluster).toMatchObject({
      installer: 'kubeadm',
      version: 'v1.34.3',
      apiEndpoint: '10.77.0.11:6443',
    });
    expect(healthy.network).toMatchObject({
      cni: 'flannel',
      podRanges: ['10.244.0.0/16'],
      serviceRanges: ['10.96.0.0/12'],
    });
    expect(healthy.etcd).toMatchObject({
      layout: 'stacked',
      members: [{ name: 'cp1', leader: true, state: 'healthy' }],
    });
    expect(healthy.nodes).toMatchObject([
      {
        name: 'cp1',
        roles: ['control-plane', 'etcd'],
        addresses: ['10.77.0.11'],
        podCidrs: [await podCidrOf('cp1')],
      },
      { name: 'w1', roles: ['worker'], addresses: ['10.77.0.12'], podCidrs: [await podCidrOf('w1')] },
      { name: 'w2', roles: ['worker'], addresses: ['10.77.0.13'], podCidrs: [await podCidrOf('w2')] },
    ]);
  });

  it('shows etcd from the API alone, and offers settings that work', async () => {
    const { etcd, findings } = await reportOf();
    expect([findings, etcd.seenThrough, etcd.members.map(({ name }) => name)]).toEqual([[], 'api', ['cp1']]);
    const { endpoints, caFile, certFile, keyFile } = etcd.suggested;
    const files = Object.entries({ cacert: caFile, cert: certFile, key: keyFile });
    const flags = files.map(([flag, file]) => `--etcd-${flag}=${lab.hostFile('cp1', file)}`);
    expect((await reportOf(`--etcd-endpoints=${endpoints}`, ...flags)).etcd.seenThrough).toBe('etcd');
  });

  it('asks for etcdctl commands that run as given, and whose output decides their checks', async () => {
    const { next, checks } = await reportOf();
    const steps = next.filter(({ command }) => command.includes('etcdctl'));
    expect(steps.length).toBeGreaterThan(0);
    const dump = await lab.kubectl('get', 'nodes,pods', '-A', '-o', 'json');
    for (const { command, on } of steps) {
      const isAsked = ({ needs }) => needs && command.endsWith(needs.replace('etcdctl', ''));
      expect(checks.filter(isAsked)).not.toEqual([]);
      const answered = diagnosePaste(dump, `$ ${command}\n${await run(command, on[0])}`);
      expect([answered.checks.filter(isAsked), answered.findings]).toEqual([[], []]);
    }
  });

  it('gives a fix for a duplicate pod CIDR that a real kubelet and controller manager carry out', async () => {
    const node = JSON.parse(await lab.kubectl('get', 'node', 'w2', '-o', 'json'));
    const metadata = { name: 'w2', labels: node.metadata.labels, annotations: node.metadata.annotations };
    const taken = await podCidrOf('w1');
    const twin = { ...node, metadata, spec: { podCIDR: taken } };
    await lab.on('w2', 'systemctl', 'stop', 'kubelet');
    await lab.on(
      'cp1',
      'sh',
      '-c',
      'echo "$0" | kubectl --kubeconfig /etc/kubernetes/admin.conf replace --force -f -',
      JSON.stringify(twin),
    );
    await lab.on('w2', 'systemctl', 'start', 'kubelet');
    const [finding] = (await reportOf()).findings;
    expect(finding).toMatchObject({ check: 'duplicate-node-pod-cidr', nodes: ['w1', 'w2'] });

    await follow(finding);
    await expect
      .poll(async () => ['', taken].includes(await podCidrOf('w2')), { timeout: 90_000 })
      .toBe(false);
    // The lab has no flanneld to restart; this does its work.
    await lab.lab('overlay');
    // Until now the lab's CNI config held the old range, which a pod may have been quick enough to take.
    await lab.on('w2', 'sh', '-c', '[ ! -e /sys/class/net/cni0 ] || ip link delete cni0');
    await lab.kubectl('delete', 'pods', '-l', 'app=web', '--field-selector', 'spec.nodeName=w2');
    await untilAlarms([]);
  });
});
