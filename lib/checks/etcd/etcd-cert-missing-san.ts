import { answers } from '@/lib/topology/etcd/endpoints';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, type NonEmpty } from '@/lib/util/collections';
import { list } from '@/lib/util/words';
import { certificateGaps, type Gap } from '@/lib/topology/etcd/certificate-gaps';
import { listMembers } from '@/lib/fixes/etcd/etcdctl';
import { serviceStep } from '@/lib/fixes/etcd/installation';
import { etcdCheck, type EtcdProblem } from '@/lib/checks/etcd-check';
import { ENDPOINT_STATUS } from '@/lib/fixes/etcd/commands';

function problemOf(topology: Topology, gaps: NonEmpty<Gap>): EtcdProblem {
  const [{ machine, host, names, side }] = gaps;
  const name = machine ?? host;
  const isStacked = topology.etcd.layout === 'stacked';
  const reissue = topology.install.fixes.addEtcdName({ on: name, name: host, side, isStacked });
  const callers =
    side === 'peer'
      ? 'The other members reject it, so it cannot take part in the cluster.'
      : `Every client that calls it at ${host} rejects it, an API server included.`;
  return {
    subject: name,
    nodes: machine ? [{ name }] : [],
    affects: 'all',
    title: `The certificate of etcd on ${name} does not cover ${name === host ? 'that address' : host}`,
    effect: callers,
    settle: gaps.some(({ certain }) => certain)
      ? undefined
      : listMembers(topology, `See whether it advertises ${host}.`),
    compared: [
      ...(names
        ? [{ label: 'The certificate covers', value: list(names, 8) || 'no name', wrong: true }]
        : []),
      { label: 'It is called at', value: host },
    ],
    evidence: gaps.map(({ quote }) => quote),
    fix: {
      steps: [reissue, serviceStep(topology, name, 'restart', 'Restart it.')],
      warning: 'Restart one member at a time, and only while the others are healthy.',
    },
  };
}

export const etcdCertMissingSan = etcdCheck({
  id: 'etcd-cert-missing-san',
  title: "An etcd member's certificate lacks its address",
  explanation:
    'Clients check that the certificate names the address that they called. One that was issued before the address changed, or copied from another member, fails that check.',
  proof:
    'The certificate at a URL that the member advertises, or that an API server uses, does not cover that host.',
  quietOn: [
    'A tunnel or alias that only Plumbline uses',
    '"rejected connection" with EOF, from a port probe',
  ],
  remedy: 'Issue the certificate again with that address.',
  breaks: ['etcd-member'],
  explainedBy: ['node-ip-changed', 'advertise-address-wrong-interface', 'inventory-ip-commented-out'],
  find: (topology) =>
    [...groupBy(certificateGaps(topology), ({ machine, host }) => machine ?? host).values()].map((gaps) =>
      problemOf(topology, gaps),
    ),
  couldShow: ({ facts }) => facts.all('etcdEndpoint').some(answers),
  needs: ENDPOINT_STATUS,
});
