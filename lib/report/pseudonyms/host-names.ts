import type { Evidence } from '@/lib/evidence/evidence';
import type { FactIndex } from '@/lib/evidence/fact-index';
import type { EventFact } from '@/lib/evidence/facts';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { hostOf } from '@/lib/net/scope';
import { buildTopology } from '@/lib/topology/topology';
import { isPresent } from '@/lib/util/collections';

/** The named groups in which messages give hosts. */
const HOST_VALUES = ['node', 'wanted', 'granted', 'holder', 'local', 'remote', 'names'];

/** Pods, ranges, wildcards, and the API's names inside every cluster. */
const NO_HOST = /[/*]|^kubernetes(\.default|$)/;

const namesIn = ({ type, subject, values = {} }: EventFact) => [
  ...HOST_VALUES.flatMap((key) => values[key]?.split(/, ?/) ?? []),
  type === 'rancher-password-refused' ? subject : undefined,
];

/** Every name that the evidence gives a machine. */
export function hostNamesIn(evidence: Evidence, facts: FactIndex): string[] {
  const urls = [
    ...facts.all('etcdMember').flatMap(({ peerUrls, clientUrls }) => [...peerUrls, ...clientUrls]),
    ...facts.all('etcdEndpoint').map(({ endpoint }) => endpoint),
    ...facts.all('apiContact').map(({ server }) => server),
    ...facts.all('balancer').flatMap(({ binds, backends }) => [...binds, ...backends]),
    facts.one('kubeadmConfig')?.controlPlaneEndpoint,
    ...facts
      .all('kubeadmRun')
      .flatMap(({ endpoint, controlPlaneEndpoint }) => [endpoint, controlPlaneEndpoint]),
    ...facts.all('certificate').map(({ servedAt }) => servedAt),
    ...facts.all('event').flatMap(({ values = {} }) => [values.endpoint, values.proxy]),
  ];
  const values = [
    ...facts.all('setting').map(({ value }) => value),
    ...facts.all('program').flatMap(({ flags = {} }) => Object.values(flags)),
  ];
  const machines = new Set(buildTopology(evidence).machines.all.map(({ name }) => name));
  const names = [
    ...machines,
    ...evidence.observations.map(({ origin }) => origin.host),
    ...evidence.sources.flatMap(({ parts = [] }) => parts.map(({ host }) => host)),
    ...facts.all('node').flatMap(({ hostnames = [], rancher }) => [...hostnames, rancher?.etcdMemberName]),
    ...facts.all('pod').map(({ node }) => node),
    ...facts.all('host').map(({ hostname }) => hostname),
    ...facts.all('fileCopy').flatMap(({ from, to }) => [from, to]),
    ...facts.all('certificate').flatMap(({ names: alternatives = [] }) => alternatives),
    ...facts
      .all('apiContact')
      .flatMap(({ askedFrom, failure }) => [askedFrom, ...(failure?.certificateNames ?? [])]),
    ...facts.all('kubeadmRun').map(({ nodeName }) => nodeName),
    ...[...facts.all('probe'), ...facts.all('podProbe')].map(({ target }) => target),
    ...facts.all('peerProbe').map(({ peer }) => peer),
    ...facts.all('podCount').map(({ node }) => node),
    ...facts.all('event').flatMap(namesIn),
    ...facts.all('calicoBlock').map(({ node }) => node),
    ...[...facts.all('etcdMember'), ...facts.all('expectedHost'), ...facts.all('ciliumNode')].map(
      ({ name }) => name,
    ),
    ...facts
      .all('setting')
      .flatMap(({ name, value }) => (/^(name|hostname-override|node-name)$/.test(name) ? value : [])),
    // --initial-cluster names members as "name=https://host:2380".
    ...values.flatMap((value) =>
      [...value.matchAll(/([\w.-]+)=https?:|\/\/([\w.-]+)/g)].map(([, member, host]) => member ?? host),
    ),
    ...urls.map((url) => url && hostOf(url)),
  ];
  // A member of k3s or RKE2 is its node's name and eight random digits. Replacing only that name keeps the two tied.
  const isCalledAfterNode = (name: string) =>
    !machines.has(name) && machines.has(name.replace(/-[\da-f]{8}$/, ''));
  return names
    .filter(isPresent)
    .filter((name) => name !== UNNAMED_HOST && !NO_HOST.test(name) && !isCalledAfterNode(name));
}
