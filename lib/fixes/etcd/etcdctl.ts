import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import type { Fix, FixStep } from '@/lib/knowledge/fix';
import { crictlOf } from '@/lib/knowledge/installers/installer';
import { kubeadm } from '@/lib/knowledge/installers/kubeadm';
import { clientFilesOn, clientUrlOf } from '@/lib/topology/etcd/access';
import { etcdProgramOn } from '@/lib/topology/etcd/settings';
import type { EtcdMemberView } from '@/lib/topology/etcd/view';
import { isMaster } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';
import { byHand, serviceOn } from './installation';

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

export interface Aim {
  /** The member to ask, where it matters. */
  at?: EtcdMemberView;
  /** The member that the command is about, and which cannot be relied on. */
  avoid?: EtcdMemberView;
  /** It is run once the cluster works again. */
  afterFix?: true;
  /** It is for some other member's host, which is set up alike but not known. */
  onAnother?: true;
}

const LOCAL_ENDPOINT = 'https://127.0.0.1:2379';

/** Any etcdctl of 3.5 can ask any etcd from 3.4 on. */
const USUAL_RELEASE = '3.5.21';

/** The host of the member to ask. With no member known, a master will do where the installer runs etcd on those. */
export function etcdHost(topology: Topology, { at, avoid }: Aim = {}): string | undefined {
  const member = at ?? workingMember(topology, avoid);
  if (member) return member.machine;
  const master = topology.machines.all.find(isMaster)?.name;
  return master && serviceOn(topology, master).dataDir && topology.etcd.layout !== 'external'
    ? master
    : undefined;
}

function credentialsOn(topology: Topology, host: string): string[] | undefined {
  const { facts, install } = topology;
  const { inPod } = serviceOn(topology, host);
  // Only kubeadm writes that manifest.
  const profile = !install.installer && inPod ? kubeadm : install.profile;
  const files = clientFilesOn(host, facts, profile, inPod) ?? facts.one('etcdClient');
  return files && ['--cacert', files.caFile, '--cert', files.certFile, '--key', files.keyFile];
}

const apiAnswers = ({ etcd, facts }: Topology) =>
  etcd.quorum?.held !== false &&
  !facts.one('apiContact')?.failure &&
  !etcd.members.some(({ alarms }) => alarms.includes('CORRUPT'));

/** Runs etcdctl with this cluster's endpoint and credentials. Only fixed words may be given as one string. */
export function etcdctl(topology: Topology, text: string, given: string | string[], aim: Aim = {}): FixStep {
  const args = Array.isArray(given) ? given : given.split(' ');
  const { facts, install } = topology;
  const on = etcdHost(topology, aim);
  const { operated } = install.profile.datastore;
  if (operated) {
    const own = operated.etcdctl(args, on ?? 'MASTER');
    return own ? { text, ...own, on: on && own.on } : byHand(topology, { text });
  }
  if (!on) return { text, command: sh`etcdctl ${args}` };
  const member = aim.at ?? workingMember(topology, aim.avoid);
  const advertised = member && !aim.onAnother ? endpointOf(topology, member) : undefined;
  const endpoint = advertised ?? LOCAL_ENDPOINT;

  // Before 3.4, etcdctl speaks v2 unless told otherwise.
  const isOld = /^v?3\.[0-3]\./.test(member?.version ?? '') || facts.one('etcdClient')?.speaksV2;
  const api = isOld ? ['ETCDCTL_API=3'] : [];
  const credentials = endpoint.startsWith('https:') ? credentialsOn(topology, on) : undefined;
  if (!credentials && !advertised) return { text, command: sh`etcdctl ${args}` };
  // etcdctl refuses a flag whose variable is also set, as it is for whoever already uses it.
  if (!credentials)
    return { text, command: sh`env ${[...api, `ETCDCTL_ENDPOINTS=${endpoint}`]} etcdctl ${args}` };

  const words = ['etcdctl', '--endpoints', endpoint, ...credentials, ...args];
  const there = { text, on: aim.onAnother ? undefined : on };
  if (!serviceOn(topology, on).inPod) return { ...there, command: sh`sudo ${[...api, ...words]}` };

  // kubeadm and RKE2 install no etcdctl on the host, but etcd's image has one.
  const inImage = sh`${api.length > 0 ? ['env', ...api, ...words] : words}`;
  const mirror =
    aim.afterFix && on !== UNNAMED_HOST ? { namespace: 'kube-system', name: `etcd-${on}` } : undefined;
  const pod =
    aim.afterFix || (apiAnswers(topology) && !aim.onAnother)
      ? (etcdProgramOn(facts, on)?.pod ?? mirror)
      : undefined;
  if (pod) return { text, command: `${sh`kubectl -n ${pod.namespace} exec ${pod.name}`} -- ${inImage}` };
  const crictl = crictlOf(install.profile);
  const container = `"$(${crictl} ps -q --name '^etcd$' --label io.kubernetes.pod.namespace=kube-system)"`;
  return { ...there, command: `${crictl} exec ${container} ${inImage}` };
}

/** Where etcd comes without etcdctl, a fix that needs one fetches it before its first use on a host. */
export function withEtcdctl(topology: Topology, { steps, ...fix }: Fix): Fix {
  const { installer, profile } = topology.install;
  if (!profile.datastore.embedded?.lacksEtcdctl) return { ...fix, steps };
  const known = topology.etcd.members.map(({ version }) => /^v?(3\.\d+\.\d+)/.exec(version ?? '')?.[1]);
  const release = `v${known.find(Boolean) ?? USUAL_RELEASE}`;
  const archive = `https://github.com/etcd-io/etcd/releases/download/${release}/etcd-${release}-linux-$(uname -m | sed -e s/x86_64/amd64/ -e s/aarch64/arm64/).tar.gz`;
  const equipped = new Set<string>();
  const fetchFor = ({ on, command }: Partial<FixStep> = {}): FixStep[] => {
    if (!on || equipped.has(on) || !command?.startsWith('sudo etcdctl ')) return [];
    equipped.add(on);
    const unpack =
      "sudo tar -xzC /usr/local/bin --no-same-owner --strip-components=1 --wildcards '*/etcdctl'";
    const text = `Fetch etcdctl unless it is there: ${installer} comes without it.`;
    return [{ text, on, command: `command -v etcdctl || curl -fsSL "${archive}" | ${unpack}` }];
  };
  return { ...fix, steps: [...steps.flatMap((step) => [...fetchFor(step), step]), ...fetchFor(fix.confirm)] };
}

export const confirmHealth = (topology: Topology): FixStep =>
  etcdctl(topology, 'Every member should be healthy.', 'endpoint health --cluster', { afterFix: true });

export const listMembers = (topology: Topology, text: string, avoid?: EtcdMemberView): FixStep =>
  etcdctl(topology, text, 'member list -w table', { avoid });

export function removeMember(topology: Topology, text: string, member: EtcdMemberView): FixStep {
  const where = member.id ? '' : ' Its id is in "member list".';
  const args = ['member', 'remove', member.id ?? 'MEMBER_ID'];
  return { ...etcdctl(topology, text + where, args, { avoid: member }), harm: 'data-loss' };
}

export const addMember = (
  topology: Topology,
  text: string,
  name: string,
  urls: string,
  avoid?: EtcdMemberView,
) => etcdctl(topology, text, ['member', 'add', name, `--peer-urls=${urls}`], { avoid });

export const updatePeerUrls = (topology: Topology, text: string, { id }: EtcdMemberView, urls: string[]) =>
  etcdctl(topology, text, ['member', 'update', id ?? 'MEMBER_ID', `--peer-urls=${urls.join()}`]);
