import { describe, expect, it } from 'vitest';
import { buildTopology } from '@/lib/topology/topology';
import { combine } from '@/lib/evidence/evidence';
import { condition, node } from '@/tests/support/objects';
import { diagnosePaste, evidenceOf } from '@/tests/support/paste';

/** Their heartbeats are of 2026-03-10T12:00:00Z. */
function nodes(worker = 'False') {
  const items = ['cp1', 'w1'].map((name, at) =>
    node({ name, ip: `10.0.0.1${at}`, podCidrs: [`10.244.${at}.0/24`], master: at === 0 }),
  );
  items[1].status.conditions = [condition('Ready', worker, 'KubeletNotReady')];
  return JSON.stringify({ apiVersion: 'v1', kind: 'NodeList', items }, null, 2);
}

const asked = (line) => `me@laptop:~$ kubectl -n kube-system logs etcd-cp1\n${line}`;
const dumped = (line) =>
  ['START', 'END']
    .map((end) => `==== ${end} logs for container etcd of pod kube-system/etcd-cp1 ====`)
    .join(`\n${line}\n`);

function stands(type, log, list = nodes()) {
  const { facts } = buildTopology(combine([evidenceOf(list, 'nodes.json'), evidenceOf(log)]));
  return facts.all('event').some((event) => event.type === type);
}

describe('a heartbeat', () => {
  const klog = (stamp) => `E${stamp}.000100       1 watch.go:10] etcdserver: no leader`;

  it.each([
    ['an older line', asked(klog('0310 11:50:00')), false],
    ['a line of last year', asked(klog('1230 11:50:00')), false],
    ['a line of eight months ago in a dump', dumped(klog('0710 11:50:00')), false],
    ['an undated line in a dump', dumped('etcdserver: no leader'), false],
    ['a newer line', dumped(klog('0310 12:02:00')), true],
    ['an undated line that someone chose', asked('etcdserver: no leader'), true],
  ])('judges "no leader" in %s', (_, log, isLeft) => {
    expect(stands('etcd-no-leader', log)).toBe(isLeft);
  });

  it.each([
    ['2026-03-10T11:00:00+0000 w1', 'False', false],
    ['Mar 09 11:00:00 w1', 'False', false],
    // That host's clock may be hours behind UTC.
    ['Mar 10 09:00:00 w1', 'False', true],
    ['2026-03-10T11:59:40+0000 w1', 'False', true],
    ['2026-03-10T11:00:00+0000 w1', 'Unknown', true],
    ['2026-03-10T11:00:00+0000 w2', 'False', true],
  ])("judges a kubelet's exit at %s, where Ready is %s", (prefix, ready, isLeft) => {
    const log = `${prefix} kubelet[9]: failed to run Kubelet: no such thing`;
    expect(stands('kubelet-exited', log, nodes(ready))).toBe(isLeft);
  });

  it.each([
    ['unit-failed', "systemd[1]: flanneld.service: Failed with result 'exit-code'."],
    ['dial-unanswered', 'kubelet[9]: dial tcp 10.96.0.1:443: i/o timeout'],
  ])('ends nothing else: %s', (type, line) => {
    expect(stands(type, `2026-03-09T11:00:00+0000 w1 ${line}`)).toBe(true);
  });
});

it.each([
  ['2026-03-10 11:54:00', 'warning'],
  ['2026-03-09 22:00:00', 'info'],
])('slow syncs at %s are a finding of the severity %s', (time, severity) => {
  const syncs = `${time}.169194 W | wal: sync duration of 1.4s, expected less than 1s\n`.repeat(3);
  const { findings } = diagnosePaste(nodes('True'), dumped(syncs));
  expect(findings.filter(({ check }) => check === 'etcd-slow-disk')).toMatchObject([{ severity }]);
});
