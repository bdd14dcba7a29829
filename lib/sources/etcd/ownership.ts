/** Keeps an etcd that is not this cluster's out of its evidence. What cannot be told is taken as configured. */
import type { Evidence, Observation, SourceProblem, SourceState } from '@/lib/evidence/evidence';
import { FactIndex } from '@/lib/evidence/fact-index';
import type { EtcdMemberFact } from '@/lib/evidence/facts';
import { clientUrlOf } from '@/lib/topology/etcd/access';
import { isAdvertised, type Endpoint } from '@/lib/topology/etcd/endpoints';
import { rosterFromApi, storageUrls } from '@/lib/topology/etcd/roster';
import { remoteHosts, urlsIn } from '@/lib/topology/etcd/settings';
import { Machines } from '@/lib/topology/machines';
import { groupBy } from '@/lib/util/collections';
import type { EtcdRead } from './read-etcd';
import type { Comparison } from './revision';

/** One etcd cluster that answered. */
interface Found {
  id: string;
  endpoints: Endpoint[];
  members: EtcdMemberFact[];
  comparison?: Comparison;
}

/** What the API shows of the cluster. */
interface Shown {
  facts: FactIndex;
  machines: Machines;
}

const HINT =
  "Say which cluster these etcd settings are for with --context, or give the endpoints that this cluster's etcd page shows.";

export const refusalsIn = ({ problems }: SourceState): SourceProblem[] =>
  problems.filter(({ code }) => code === 'other-cluster');

const subjectOf = (endpoint: string, clusterId: string) => `${endpoint}, cluster ${clusterId}`;
const urlsOf = (members: EtcdMemberFact[]) => members.flatMap((one) => [...one.peerUrls, ...one.clientUrls]);
const hostsDialled = ({ endpoints }: Found) =>
  endpoints.flatMap(({ endpoint, addresses = [] }) => [...remoteHosts([endpoint]), ...addresses]);

function clustersIn({ evidence, comparisons }: EtcdRead): Found[] {
  const facts = new FactIndex(evidence);
  return [...groupBy(facts.all('etcdEndpoint'), ({ clusterId }) => clusterId)].map(([id, endpoints]) => ({
    id,
    endpoints,
    members: facts.all('etcdMember').filter(({ clusterId }) => clusterId === id),
    comparison: comparisons.get(id),
  }));
}

/** A member that was wiped, and has founded a cluster of its own, is a fault of this cluster. */
function isSplitFrom(own: Found, found: Found, { machines }: Shown): boolean {
  const hosts = remoteHosts(urlsOf(own.members));
  return (
    found.endpoints.some((dialled) =>
      own.members.some(({ clientUrls }) => isAdvertised(dialled, clientUrls)),
    ) || hostsDialled(found).some((host) => hosts.includes(host) || machines.knows(host))
  );
}

/** flannel may keep its leases in an etcd of its own. */
function servesFlannel(found: Found, { evidence }: EtcdRead, { facts, machines }: Shown): boolean {
  if (facts.all('node').some(({ flannel }) => flannel?.managed)) return false;
  const named = facts.all('program').flatMap(({ flags }) => urlsIn(flags?.['etcd-endpoints']));
  const leases = new FactIndex(evidence).all('flannelLease');
  return (
    found.endpoints.some((dialled) => isAdvertised(dialled, named)) ||
    leases.some(({ publicIp }) => publicIp && machines.knows(publicIp))
  );
}

/** The API shows every member, and none of these is one of them, or on any of its machines. */
function isElsewhere(found: Found, { facts, machines }: Shown): boolean {
  const advertised = remoteHosts(urlsOf(found.members));
  const { seats, complete } = rosterFromApi(facts, machines);
  const ours = new Set([
    ...seats.map(({ name }) => name),
    ...remoteHosts(storageUrls(facts).map(({ url }) => url)),
  ]);
  const names = [...advertised, ...hostsDialled(found), ...found.members.map(({ name }) => name)];
  return complete && advertised.length > 0 && !names.some((name) => ours.has(name) || machines.knows(name));
}

/** An API server's cache stays ahead of an etcd that was restored from a snapshot, until it is restarted. */
function mayBeRestored({ comparison, endpoints }: Found, { facts, machines }: Shown): boolean {
  if (!comparison || comparison.etcd > comparison.api) return false;
  const urls = rosterFromApi(facts, machines)
    .seats.flatMap(({ clientUrls, machine }) => clientUrlOf(clientUrls, machine.addresses) ?? [])
    .filter((url) => remoteHosts([url]).length > 0);
  return endpoints.some((dialled) => isAdvertised(dialled, urls));
}

const refusalsOf = ({ id, endpoints }: Found, proof: string): SourceProblem[] =>
  endpoints.map(({ endpoint }) => {
    const subject = subjectOf(endpoint, id);
    const message = `The etcd at ${subject}, is not this Kubernetes cluster's, and is left out: ${proof}.`;
    return { code: 'other-cluster', subject, message, hint: HINT };
  });

/** Its silence is no news of this cluster either. */
function withoutSilent(evidence: Evidence, before: SourceProblem[]): Evidence {
  const isAbout = (seen: Observation, { subject }: SourceProblem) =>
    seen.kind === 'etcdEndpoint' &&
    seen.facts.some(({ endpoint }) => subject?.startsWith(subjectOf(endpoint, '')));
  const standing = before.filter((refusal) => evidence.observations.some((seen) => isAbout(seen, refusal)));
  return {
    sources: evidence.sources.map((source) => ({ ...source, problems: [...source.problems, ...standing] })),
    observations: evidence.observations.filter((seen) => !standing.some((refusal) => isAbout(seen, refusal))),
  };
}

function without(refused: Found[], { observations }: Evidence, keysFrom: string | undefined): Observation[] {
  const isRefused = (id: string | undefined) => refused.some((found) => found.id === id);
  const memberIds = refused.flatMap(({ members }) => members.map(({ id }) => id));
  return observations.filter((seen) => {
    if (seen.kind === 'etcdEndpoint' || seen.kind === 'etcdMember')
      return !seen.facts.some(({ clusterId }) => isRefused(clusterId));
    if (seen.kind === 'etcdAlarm') return !seen.facts.some(({ memberId }) => memberIds.includes(memberId));
    return !isRefused(keysFrom);
  });
}

/** `refusedBefore` gives the refusals of the last read, which stand while nothing can be compared. */
export async function ownEtcdOnly(
  read: EtcdRead,
  api: Evidence,
  refusedBefore: () => Promise<SourceProblem[]>,
): Promise<Evidence> {
  const { evidence, keysFrom } = read;
  const clusters = clustersIn(read);
  const own = clusters.find(({ comparison }) => comparison?.agrees);
  if (own && clusters.length === 1) return evidence;
  const before = await refusedBefore();
  if (clusters.length === 0) return withoutSilent(evidence, before);
  const facts = new FactIndex(api);
  const shown = { facts, machines: new Machines(facts) };

  function judge(found: Found): SourceProblem[] {
    const { id, comparison } = found;
    if (comparison?.agrees || (own ? isSplitFrom(own, found, shown) : mayBeRestored(found, shown))) return [];
    if (id === keysFrom && servesFlannel(found, read, shown)) return [];
    if (comparison)
      return refusalsOf(
        found,
        `it is at revision ${comparison.etcd}, and the API server's data at ${comparison.api}`,
      );
    if (isElsewhere(found, shown)) return refusalsOf(found, 'none of its members is one that the API shows');
    return before.filter(({ subject }) => subject?.endsWith(subjectOf('', id)));
  }

  const refusals = clusters.map(judge);
  const refused = clusters.filter((_, at) => refusals[at]?.length);
  if (refused.length === 0) return evidence;
  const isAll = refused.length === clusters.length;
  return {
    sources: evidence.sources.map((source) => ({
      ...source,
      state: isAll ? 'failed' : 'partial',
      problems: [...refusals.flat(), ...(isAll ? [] : source.problems)],
    })),
    observations: isAll ? [] : without(refused, evidence, keysFrom),
  };
}
