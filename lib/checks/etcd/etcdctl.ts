import type { FixStep } from '@/lib/checks/finding';
import { clientFilesOn, clientUrlOf } from '@/lib/topology/etcd-access';
import { etcdProgramOn } from '@/lib/topology/etcd-settings';
import type { EtcdMemberView } from '@/lib/topology/etcd-view';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';

export function endpointOf({ machines }: Topology, member: EtcdMemberView): string | undefined {
  return clientUrlOf(member.clientUrls, machines.named(member.machine)?.addresses ?? []);
}

/** The member to send a command to: one that is known to work, or else may. */
export function workingMember({ etcd }: Topology, avoid?: EtcdMemberView): EtcdMemberView | undefined {
  const voters = etcd.members.filter((member) => member !== avoid && !member.learner);
  return (
    voters.find(({ state }) => state === 'healthy') ??
    voters.find(({ state }) => state === 'unknown') ??
    avoid
  );
}

interface Aim {
  /** The member to ask, where it matters. */
  at?: EtcdMemberView;
  /** The member that the command is about, and which cannot be relied on. */
  avoid?: EtcdMemberView;
}

/** A step that runs etcdctl with this cluster's endpoint and its installer's credentials. */
export function etcdctl(topology: Topology, text: string, args: string[], { at, avoid }: Aim = {}): FixStep {
  const { facts, install, etcd } = topology;
  const member = at ?? workingMember(topology, avoid);
  const endpoint = member && endpointOf(topology, member);
  if (!member || !endpoint) return { text, command: sh`etcdctl ${args}` };

  // Before 3.4, etcdctl speaks v2 unless told otherwise.
  const api = /^v?3\.[0-3]\./.test(member.version ?? '') ? ['ETCDCTL_API=3'] : [];
  const files = endpoint.startsWith('https:') ? clientFilesOn(member.machine, facts, install) : undefined;
  // etcdctl refuses a flag whose variable is also set, as it is for whoever already uses it.
  if (!files) return { text, command: sh`env ${[...api, `ETCDCTL_ENDPOINTS=${endpoint}`]} etcdctl ${args}` };

  const flags = [
    '--endpoints',
    endpoint,
    '--cacert',
    files.caFile,
    '--cert',
    files.certFile,
    '--key',
    files.keyFile,
  ];
  // kubeadm installs no etcdctl on the host, but etcd's image has one.
  const pod = etcd.quorum?.held === false ? undefined : etcdProgramOn(facts, member.machine)?.pod;
  if (pod && install.installer !== 'rke2' && api.length === 0) {
    return { text, command: sh`kubectl -n ${pod.namespace} exec ${pod.name} -- etcdctl ${flags} ${args}` };
  }
  return { text, on: member.machine, command: sh`sudo ${[...api, 'etcdctl', ...flags, ...args]}` };
}

export const confirmHealth = (topology: Topology): FixStep =>
  etcdctl(topology, 'Every member should be healthy.', ['endpoint', 'health', '--cluster']);

export const listMembers = (topology: Topology, text: string, avoid?: EtcdMemberView): FixStep =>
  etcdctl(topology, text, ['member', 'list', '-w', 'table'], { avoid });

export function removeMember(topology: Topology, text: string, member: EtcdMemberView): FixStep {
  const where = member.id ? '' : ' Its id is in "member list".';
  return etcdctl(topology, text + where, ['member', 'remove', member.id ?? 'MEMBER_ID'], { avoid: member });
}

export function updatePeerUrls(
  topology: Topology,
  text: string,
  member: EtcdMemberView,
  urls: string[],
): FixStep {
  return etcdctl(topology, text, [
    'member',
    'update',
    member.id ?? 'MEMBER_ID',
    `--peer-urls=${urls.join()}`,
  ]);
}
