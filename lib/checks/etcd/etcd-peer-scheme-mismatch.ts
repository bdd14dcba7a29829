import { newestOf } from '@/lib/evidence/order';
import { quoteEvent, type Quote } from '@/lib/topology/quote';
import { hostOf } from '@/lib/net/scope';
import { peerTroubles, type LogEvent } from '@/lib/topology/etcd/log';
import { declaredOn, etcdSetting, urlsIn } from '@/lib/topology/etcd/settings';
import type { EtcdMemberView } from '@/lib/topology/etcd/view';
import { eventsOn } from '@/lib/topology/host';
import type { Topology } from '@/lib/topology/topology';
import { isNonEmpty, unique, type NonEmpty } from '@/lib/util/collections';
import { who } from '@/lib/util/words';
import { updatePeerUrls } from '@/lib/fixes/etcd/etcdctl';
import { authorOf, memberWithId, quoteMember, everyMember, isHealthy } from '@/lib/topology/etcd/members';
import { etcdCheck, type EtcdProblem } from '@/lib/checks/etcd-check';
import { ETCD_COMMAND_LINE } from '@/lib/fixes/etcd/commands';
import { serviceOn } from '@/lib/fixes/etcd/installation';

interface Mismatch {
  member: EtcdMemberView;
  calledAt: string;
  speaks: string;
  /** Its peer URLs, each with the scheme that is spoken there. */
  corrected: string[];
  evidence: Quote[];
}

/** The scheme of the listener that takes connections to `peerUrl`. */
function schemeAt(peerUrl: string, listeners: string[]): string | undefined {
  const onPort = listeners.filter((url) => URL.parse(url)?.port === URL.parse(peerUrl)?.port);
  return (onPort.find((url) => hostOf(url) === hostOf(peerUrl)) ?? onPort[0])?.split(':')[0];
}

function listenersOf({ facts }: Topology, { machine, id }: EtcdMemberView) {
  // Against a stored URL, what it means to advertise shows what it listens on.
  const meant = id ? etcdSetting(facts, machine, 'initial-advertise-peer-urls') : undefined;
  const logged = newestOf(eventsOn(facts.host(machine), 'etcd-listens-for-peers'));
  const told = logged && { urls: urlsIn(logged.subject), quote: quoteEvent(logged) };
  return etcdSetting(facts, machine, 'listen-peer-urls') ?? meant ?? told;
}

function fromSettings(topology: Topology, member: EtcdMemberView): Mismatch[] {
  const listeners = listenersOf(topology, member);
  if (!listeners) return [];
  const declared = declaredOn(topology.facts, member.machine).filter(({ name }) => name === member.name);
  const called = member.peerUrls.length > 0 ? member.peerUrls : declared.map(({ url }) => url);
  const corrected = called.map((url) => url.replace(/^\w+/, (own) => schemeAt(url, listeners.urls) ?? own));
  if (corrected.join() === called.join()) return [];
  const evidence = [quoteMember(topology, member, called.join()), listeners.quote];
  return [{ member, calledAt: called.join(), speaks: listeners.urls.join(), corrected, evidence }];
}

/** When nothing says where the peer is, the finding goes to the member that calls it, whose list is the wrong one. */
function fromLog(topology: Topology, event: LogEvent): Mismatch {
  const [called, speaks] = event.type === 'etcd-peer-wants-tls' ? ['http', 'https'] : ['https', 'http'];
  const id = event.values?.peer ?? null;
  const member = memberWithId(topology, id ?? '') ?? { ...authorOf(topology, event), id, peerUrls: [] };
  const urls = member.peerUrls.length > 0 ? member.peerUrls : [`${called}://ITS_ADDRESS:2380`];
  const corrected = urls.map((url) => url.replace(/^\w+/, speaks));
  return { member, calledAt: urls.join(), speaks, corrected, evidence: [quoteEvent(event)] };
}

function mismatchesIn(topology: Topology): Mismatch[] {
  const { facts, etcd } = topology;
  const set = etcd.members.flatMap((member) => fromSettings(topology, member));
  const logged = peerTroubles(facts, 'etcd-peer-wants-tls', 'etcd-peer-lacks-tls')
    .map((event) => fromLog(topology, event))
    .filter(
      ({ member, calledAt, corrected }) =>
        calledAt !== corrected.join() && !set.some((known) => known.member === member),
    );
  return [...set, ...logged];
}

function problemOf(topology: Topology, mismatches: NonEmpty<Mismatch>): EtcdProblem {
  const nodes = unique(mismatches.map(({ member }) => member.machine)).map((name) => ({ name }));
  const labelOf = (member: EtcdMemberView) =>
    topology.etcd.members.includes(member) ? member.machine : `Member ${member.id}`;
  const [{ member: first }] = mismatches;
  const { settings } = serviceOn(topology, first.machine);
  const regain = `An update needs quorum: first put the old scheme back in listen-peer-urls (${settings}) and restart. Change it again afterwards.`;
  const updates = mismatches.map(({ member, corrected }) =>
    updatePeerUrls(topology, `Tell the cluster what ${labelOf(member)} speaks.`, member, corrected),
  );
  return {
    nodes,
    title: `etcd's peers call ${who(nodes, 'member')} with the wrong scheme`,
    effect:
      'One side speaks TLS and the other does not, so those connections fail. The stored peer URL overrides any flag.',
    affects: 'all',
    compared: mismatches.flatMap(({ member, calledAt, speaks }) => [
      { label: `${labelOf(member)} is called at`, value: calledAt, wrong: true },
      { label: `${labelOf(member)} listens on`, value: speaks },
    ]),
    evidence: mismatches.flatMap(({ evidence }) => evidence),
    fix: { steps: topology.etcd.quorum?.held ? updates : [{ text: regain }, ...updates] },
  };
}

export const etcdPeerSchemeMismatch = etcdCheck({
  id: 'etcd-peer-scheme-mismatch',
  title: "An etcd member's peer URL has the wrong scheme",
  explanation:
    'Peer URLs are stored in the cluster when a member first joins. Turning on TLS in its flags changes what it listens on, while its peers go on calling it with http.',
  proof:
    "A member's peer URL and its listener on that port differ in scheme, or a peer logs the answer of the other protocol.",
  quietOn: [
    "A stray client's handshake error",
    'Plain http on the metrics port',
    'Members that differ from each other',
  ],
  remedy: 'Run "etcdctl member update" with the new URL.',
  breaks: ['etcd-member'],
  find(topology) {
    const mismatches = mismatchesIn(topology);
    return isNonEmpty(mismatches) ? [problemOf(topology, mismatches)] : [];
  },
  couldShow: (topology) =>
    everyMember(
      topology,
      (member) => isHealthy(member) || etcdSetting(topology.facts, member.machine, 'listen-peer-urls'),
    ),
  needs: ETCD_COMMAND_LINE,
});
