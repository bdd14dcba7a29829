import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Evidence } from '@/lib/evidence/evidence';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { canonicalCidr, canonicalIp, contains } from '@/lib/net/range';
import { isPublic } from '@/lib/net/scope';
import { analyse } from '@/lib/report/analyse';
import { addressReplacer } from '@/lib/report/pseudonyms/addresses';
import { keyedBy } from '@/lib/report/pseudonyms/keyed';
import { pseudonymise } from '@/lib/report/pseudonyms/pseudonymise';
import { isOwnName } from '@/lib/report/pseudonyms/vocabulary';
import { CASES, evidenceOfFiles } from '@/tests/support/cases';
import { buildCluster } from '@/tests/support/cluster';
import { advertise, duplicatePodCidr, duplicateVtepMac, loseCniConfig } from '@/tests/support/faults';
import { NOW } from '@/tests/support/objects';
import { evidenceOf } from '@/tests/support/paste';
import broken from '@/examples/all-ready-but-broken/recorded.json';

const reportOf = (evidence: Evidence) => analyse(evidence, { now: new Date(NOW) });
const shapeOf = ({ findings, nodes }) => ({
  findings: findings.map((f) => [
    f.check,
    f.severity,
    f.certainty,
    f.nodes.length,
    f.causedBy?.split(':')[0],
  ]),
  nodes: nodes
    .map((node) => JSON.stringify([node.roles, node.status, node.badge, node.podCidrs.length]))
    .sort(),
});
const wordsIn = (text: string, pattern: RegExp) => new Set(text.match(pattern));

/** Gives the pseudonymised evidence and report as text. */
function expectSameFindingsAndNoOriginals(evidence: Evidence) {
  const before = reportOf(evidence);
  const hidden = pseudonymise(evidence, 'a key');
  const after = reportOf(hidden);
  expect(shapeOf(after)).toEqual(shapeOf(before));

  const [original, shared] = [JSON.stringify(evidence), JSON.stringify([hidden, after])];
  const names = before.nodes
    .map(({ name }) => name)
    .filter((name) => name !== UNNAMED_HOST && !canonicalIp(name) && !isOwnName(name));
  expect(names.filter((name) => new RegExp(`(?<![a-z\\d])${name}(?![a-z\\d])`).test(shared))).toEqual([]);
  const addresses = [...wordsIn(original, /\b\d{1,3}(\.\d{1,3}){3}\b/g)].filter(
    (ip) => canonicalIp(ip) && isPublic(ip) && ip !== '0.0.0.0',
  );
  const macs = [...wordsIn(original, /\b([\da-f]{2}:){5}[\da-f]{2}\b/g)].filter(
    (mac) => !/^(..)(:\1){5}$/.test(mac),
  );
  const ids = [...wordsIn(original, /\b[\da-f]{15,}\b/g)].filter((id) => /[a-f]/.test(id));
  expect(
    [...addresses, ...macs, ...ids].filter((value) => new RegExp(`\\b${value}\\b`).test(shared)),
  ).toEqual([]);
  return shared;
}

describe('a pseudonymised snapshot', () => {
  it.each(CASES)('of $name has the same findings, and none of the originals', async ({ files }) => {
    expectSameFindingsAndNoOriginals(await evidenceOfFiles(files));
  });

  it('of a real kubeadm cluster with its etcd does too', () => {
    expectSameFindingsAndNoOriginals(broken as Evidence);
  });

  it.each(['flannel', 'calico', 'cilium'] as const)(
    "hides a %s cluster's domain, zones, labels and workloads",
    (cni) => {
      const nameOf = (index: number) => `acme-${index}.prod.acmecorp.com`;
      const cluster = buildCluster({ cni, nameOf, zones: ['acme-dc1', 'acme-dc2'] });
      for (const [index, node] of cluster.nodes.entries()) {
        node.status.addresses.push(
          { type: 'ExternalIP', address: `51.15.7.${index + 1}` },
          { type: 'ExternalIP', address: `2a01:4f8:c0c:1::${index + 1}` },
        );
        node.metadata.labels['acmecorp.com/team'] = `acme-billing-${index % 2}`;
        node.metadata.labels.type = `acme-${index % 2}-large`;
        if (index % 2) node.metadata.labels['node-role.kubernetes.io/acme-shop'] = 'acme';
        if (index % 2) node.metadata.labels['acme.node-restriction.kubernetes.io/acme-pci'] = 'true';
        node.spec.providerID = `hcloud://acme${index}`;
      }
      for (const { metadata } of cluster.all('Pod', 'web-'))
        Object.assign(metadata, { name: `acme-${metadata.name}`, namespace: 'acme-shop' });
      loseCniConfig(cluster.node(nameOf(1)));
      if (cni === 'flannel') {
        duplicateVtepMac(cluster, nameOf(5), nameOf(6));
        advertise(cluster, '51.15.7.8', nameOf(6), nameOf(7));
        duplicatePodCidr(cluster, nameOf(3), nameOf(4));
      }
      const shared = expectSameFindingsAndNoOriginals(evidenceOf(cluster.dump(), 'acme-prod.json'));
      expect(shared).not.toMatch(/acme|2a01:4f8/i);
    },
  );

  it('hides names in quoted log lines and in fixes', () => {
    const log =
      'Mar 10 09:00:01 larch kubelet[4]: E0310 09:00:01.1 4 run.go:7] failed to run Kubelet: larch cannot reach quuxdb.acmecorp.com (51.15.7.9) for /home/jo/a';
    const shared = expectSameFindingsAndNoOriginals(evidenceOf(log));
    expect(shared).toContain('failed to run Kubelet: host1 cannot reach');
    expect(shared).not.toMatch(/quuxdb|acmecorp|\/jo\//);
  });

  it('depends on the key, and on nothing else', () => {
    const evidence = evidenceOf('ops@larch:~$ ip -br addr\neth0 UP 51.15.7.9/24');
    expect(pseudonymise(evidence, 'a')).toEqual(pseudonymise(evidence, 'a'));
    expect(pseudonymise(evidence, 'a')).not.toEqual(pseudonymise(evidence, 'b'));
  });
});

it('keeps the class and the containment of every address and range', () => {
  const replace = addressReplacer(keyedBy('a key'));
  const range = fc
    .tuple(fc.ipV4(), fc.integer({ min: 8, max: 32 }))
    .map(([ip, bits]) => ({ ip, cidr: canonicalCidr(`${ip}/${bits}`) as string }));
  fc.assert(
    fc.property(range, fc.ipV4(), ({ ip, cidr }, other) => {
      expect(isPublic(replace(ip))).toBe(isPublic(ip));
      expect(contains(replace(cidr), replace(ip))).toBe(true);
      expect(contains(replace(cidr), replace(other))).toBe(contains(cidr, other));
      if (!isPublic(ip)) expect(replace(ip)).toBe(ip);
    }),
    { seed: 4, numRuns: 300 },
  );
});
