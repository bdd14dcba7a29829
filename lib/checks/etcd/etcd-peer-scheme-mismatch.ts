import type { Check, Problem } from '@/lib/checks/check';
import { quoteValue } from '@/lib/checks/quote';
import type { Origin } from '@/lib/evidence/evidence';
import { hostOf } from '@/lib/net/scope';
import { etcdProgramOn, urlsIn } from '@/lib/topology/etcd-roster';
import type { EtcdMemberView } from '@/lib/topology/etcd-view';
import type { Topology } from '@/lib/topology/topology';
import { isNonEmpty, type NonEmpty } from '@/lib/util/collections';
import { who } from '@/lib/util/words';
import { confirmHealth, updatePeerUrls } from './etcdctl';
import { conclude, ETCD_COMMAND_LINE, machineOf, quoteMember } from './members';
import { serviceOn } from './service';

interface Mismatch {
  member: EtcdMemberView;
  listeners: string[];
  origin: Origin;
  /** Its peer URLs, each with the scheme that is spoken there. */
  corrected: string[];
}

/** The scheme of the listener that takes connections to `peerUrl`. */
function schemeAt(peerUrl: string, listeners: string[]): string | undefined {
  const onPort = listeners.filter((url) => URL.parse(url)?.port === URL.parse(peerUrl)?.port);
  return (onPort.find((url) => hostOf(url) === hostOf(peerUrl)) ?? onPort[0])?.split(':')[0];
}

function mismatchOf({ facts }: Topology, member: EtcdMemberView): Mismatch[] {
  const program = etcdProgramOn(facts, member.machine);
  const listeners = urlsIn(program?.flags?.['listen-peer-urls']);
  const corrected = member.peerUrls.map((url) =>
    url.replace(/^\w+/, (own) => schemeAt(url, listeners) ?? own),
  );
  const differs = corrected.join() !== member.peerUrls.join();
  return program && differs ? [{ member, listeners, origin: program.origin, corrected }] : [];
}

function problemOf(topology: Topology, mismatches: NonEmpty<Mismatch>): Problem {
  const nodes = mismatches.map(({ member }) => machineOf(member));
  const [{ member: first }] = mismatches;
  const { settings } = serviceOn(topology, first.machine);
  const regain = `An update needs quorum: first put the old scheme back in listen-peer-urls (${settings}) and restart. Change it again afterwards.`;
  const updates = mismatches.map(({ member, corrected }) =>
    updatePeerUrls(topology, `Tell the cluster what ${member.machine} speaks.`, member, corrected),
  );
  return {
    severity: 'error',
    nodes,
    title: `etcd's peers call ${who(nodes, 'member')} with the wrong scheme`,
    effect:
      'One side speaks TLS and the other does not, so those connections fail. The stored peer URL overrides any flag.',
    compared: mismatches.flatMap(({ member, listeners }) => [
      { label: `${member.machine} is called at`, value: member.peerUrls.join(), wrong: true },
      { label: `${member.machine} listens on`, value: listeners.join() },
    ]),
    evidence: mismatches.flatMap(({ member, listeners, origin }) => [
      quoteMember(topology, member, member.peerUrls.join()),
      quoteValue(origin, `etcd on ${member.machine}`, 'listen-peer-urls', listeners.join()),
    ]),
    fix: {
      steps: topology.etcd.quorum?.held ? updates : [{ text: regain }, ...updates],
      confirm: confirmHealth(topology),
    },
  };
}

export const etcdPeerSchemeMismatch: Check = {
  id: 'etcd-peer-scheme-mismatch',
  family: 'etcd',
  title: "An etcd member's peer URL has the wrong scheme",
  explanation:
    'Peer URLs are stored in the cluster when a member first joins. Turning on TLS in its flags changes what it listens on, while its peers go on calling it with http.',
  proof: "A member's peer URL and its listener on that port differ in scheme.",
  quietOn: [
    "A stray client's handshake error",
    'Plain http on the metrics port',
    'Members that differ from each other',
  ],
  remedy: 'Run "etcdctl member update" with the new URL.',
  run(topology) {
    const { members } = topology.etcd;
    const mismatches = members.flatMap((member) => mismatchOf(topology, member));
    const isCleared = ({ state, machine }: EtcdMemberView) =>
      state === 'healthy' || etcdProgramOn(topology.facts, machine)?.flags !== undefined;
    const problems = isNonEmpty(mismatches) ? [problemOf(topology, mismatches)] : [];
    return conclude(topology, problems, members.length > 0 && members.every(isCleared), ETCD_COMMAND_LINE);
  },
};
