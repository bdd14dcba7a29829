import { urlAt } from '@/lib/topology/etcd/access';
import {
  announcedMembers,
  declaredOn,
  etcdProgramOn,
  remoteHosts,
  isRemote,
} from '@/lib/topology/etcd/settings';
import type { EtcdMemberView } from '@/lib/topology/etcd/view';
import type { Topology } from '@/lib/topology/topology';
import { groupBy } from '@/lib/util/collections';
import { list } from '@/lib/util/words';
import { listMembers, updatePeerUrls } from '@/lib/fixes/etcd/etcdctl';
import { machineOf, memberOn, quoteMember, isHealthy } from '@/lib/topology/etcd/members';
import { etcdCheck, type EtcdProblem } from '@/lib/checks/etcd-check';
import { MEMBER_LIST } from '@/lib/fixes/etcd/commands';
import { forceOneMember } from '@/lib/fixes/etcd/one-member';
import { changeSettings } from '@/lib/fixes/etcd/installation';

const isElsewhere = ({ peerUrls }: EtcdMemberView) => peerUrls.some(isRemote);

/** A file of settings alone may be a package's defaults, of an etcd that is no member. */
const withPeerUrls = ({ facts, etcd }: Topology) =>
  etcd.members.filter(
    ({ id, machine, peerUrls }) => peerUrls.length > 0 && (id ?? etcdProgramOn(facts, machine)),
  );

function reachableUrl({ machines }: Topology, { machine, peerUrls, clientUrls }: EtcdMemberView): string {
  const host = remoteHosts(clientUrls)[0] ?? machines.named(machine)?.addresses[0] ?? 'ITS_ADDRESS';
  const { protocol = 'https:', port = '2380' } = URL.parse(peerUrls[0] ?? '') ?? {};
  return urlAt(protocol.slice(0, -1), host, port);
}

function problemOf(
  topology: Topology,
  member: EtcdMemberView,
  remote: EtcdMemberView[],
  callers: string[],
): EtcdProblem {
  const { machine, peerUrls } = member;
  const url = reachableUrl(topology, member);
  const regain = forceOneMember(
    topology,
    machine,
    `An update needs quorum, so cut etcd down to ${machine} first, and add the others anew at the end.`,
  );
  const certificate = url.startsWith('https') ? ` Its peer certificate must cover ${url}.` : '';
  const steps = [
    updatePeerUrls(topology, 'Give it a peer URL that the others can reach.', member, [url]),
    changeSettings(topology, machine, `set listen-peer-urls and initial-advertise-peer-urls to ${url}`),
  ];
  return {
    subject: member.id ?? machine,
    nodes: [machineOf(member)],
    affects: 'all',
    title: `${machine} tells its etcd peers to call it on loopback`,
    effect: `On ${list(callers)}, that address is the caller itself, so it never reaches ${machine}.`,
    compared: [
      { label: 'Peer URL', value: peerUrls.join(), wrong: true },
      { label: 'Expected', value: url },
    ],
    evidence: [
      quoteMember(topology, member, peerUrls.join()),
      ...remote.map((each) => quoteMember(topology, each)),
    ],
    fix: {
      steps: topology.etcd.quorum?.held === false ? [...regain, ...steps] : steps,
      warning: `While it is the only working member, the API is down as it restarts.${certificate}`,
      confirm: listMembers(topology, 'No peer URL should be on loopback.'),
    },
  };
}

/** A joiner's initial-cluster is a copy of the member list. */
function fromJoiners(topology: Topology): EtcdProblem[] {
  const { facts, etcd, machines } = topology;
  const problems = etcd.members
    .filter((joiner) => isElsewhere(joiner) && !isHealthy(joiner))
    .flatMap((joiner) => {
      const declared = declaredOn(facts, joiner.machine);
      const isInOwnList = declared.some(({ url }) => joiner.peerUrls.includes(url));
      const local = declared.filter(({ url }) => isInOwnList && !isRemote(url));
      return local.map(({ name, url }) => {
        const member = memberOn(topology, machines.find(name)?.name ?? name, joiner.origin);
        return problemOf(topology, { ...member, peerUrls: [url] }, [joiner], [joiner.machine]);
      });
    });
  return [...groupBy(problems, ({ subject }) => subject).values()].map(([first]) => first);
}

export const etcdPeerUrlLoopback = etcdCheck({
  id: 'etcd-peer-url-loopback',
  title: "An etcd member's peer URL is on loopback",
  explanation:
    'A first member is often started with the default peer URL, on localhost. That does no harm until a second member on another host is told to call it there.',
  proof: 'One member has only loopback peer URLs, and another is on a different host.',
  quietOn: ['A single member that stays single', 'Members that share one host'],
  remedy: 'Run "etcdctl member update" with its real address, and make it listen there.',
  breaks: ['etcd-member'],
  find(topology) {
    const { facts } = topology;
    const known = withPeerUrls(topology);
    const remote = known.filter(isElsewhere);
    const announced = announcedMembers(facts).filter(({ url }) => isRemote(url));
    const callers =
      remote.length > 0 ? remote.map(({ machine }) => machine) : announced.map(({ name }) => name);
    const working = remote.length > 0 && known.every(isHealthy);
    const local = callers.length === 0 || working ? [] : known.filter((member) => !isElsewhere(member));
    if (local.length === 0 && facts.all('etcdMember').length === 0) return fromJoiners(topology);
    return local.map((member) => problemOf(topology, member, remote, callers));
  },
  couldShow: (topology) => withPeerUrls(topology).length > 0,
  needs: MEMBER_LIST,
});
