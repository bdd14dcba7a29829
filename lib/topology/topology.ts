import type { Evidence, Origin } from '@/lib/evidence/evidence';
import { FactIndex } from '@/lib/evidence/fact-index';
import type { Known } from '@/lib/evidence/known';
import { withoutFalseWholes } from '@/lib/evidence/selections';
import { withNewestNetwork, withoutSuperseded } from '@/lib/evidence/supersede';
import { buildPodNetwork } from './cni/build';
import { absentCnis } from './cni/deployment';
import type { NetworkInput, PodNetwork } from './cni/pod-network';
import { compareMachines, type Spread } from './comparison';
import { buildEtcd } from '@/lib/topology/etcd/build';
import { withoutOutdatedEtcd } from '@/lib/topology/etcd/outdated';
import type { EtcdView } from '@/lib/topology/etcd/view';
import { placeHosts } from './host-names';
import { detectInstall, type Install } from './install';
import { Machines, type Machine } from './machines';
import { placeApiServerAddresses, placeApiServerPods } from './masters';
import { addHostRoles } from './membership';
import { findNamesakes, type Namesakes } from './namesakes';
import type { PodAddress } from './pod-addresses';
import { placePodFailures } from './pod-failures';
import { readRangeSettings, type RangeSettings } from './range-settings';
import { memoise } from '@/lib/util/memoise';

/** What holds for every machine. It leads to none of them. */
export interface ClusterView {
  install: Install;
  ranges: RangeSettings;
  network: Omit<PodNetwork, 'blocks' | 'attachments'>;
  /** A machine's `pods` are then all that it has. */
  listsAllPods: boolean;
  /** The backends that pods' own iptables were seen to use. */
  podIptables: Known<'podIptables'>[];
  /** Where there is only one machine: all pods, since a table without a NODE column can be of no other. */
  lonePods: Known<'pod'>[] | undefined;
  /** Whether a CNI is shown not to run in this cluster. */
  isCniAbsent: (cni: string) => boolean;
  /** The address that kubeadm was told all masters share. */
  controlPlaneEndpoint: string | undefined;
  bootstrapTokens: Known<'bootstrapToken'>[];
  listsAllTokens: boolean;
  /** The ids of the tokens that cluster-info is signed for. */
  signedTokens: string[] | undefined;
  /** Once the API stops answering, what it last said is out of date. */
  isApiCurrent: boolean;
  /** The listing that left out no pod of kube-system. */
  systemPodListing: Origin | undefined;
  /** Clients' tries at the API that failed. */
  failedContacts: Known<'apiContact'>[];
}

export interface Topology extends NetworkInput, ClusterView {
  network: PodNetwork;
  etcd: EtcdView;
  podAddresses: PodAddress[];
  comparison: Spread[];
  namesakes: Namesakes[];
}

function placeExpectedHosts(facts: FactIndex, machines: Machines): void {
  for (const expected of facts.all('expectedHost')) {
    const { name, address, origin } = expected;
    const machine = machines.place({ name, hosts: address ? [address] : [], origin });
    machines.amend(machine, { expected });
    if (!machine.node) for (const role of expected.roles) machines.addRole(machine, role);
  }
}

export function buildTopology(given: Evidence): Topology {
  const evidence = withoutSuperseded(withoutFalseWholes(given));
  const asGiven = FactIndex.of(evidence);
  const machines = new Machines(asGiven);
  // What has a name is placed before what has only an address, so that machines get names where they can.
  placeExpectedHosts(asGiven, machines);
  const placed = withNewestNetwork(placeHosts(withoutOutdatedEtcd(evidence, asGiven, machines), machines));
  const facts = FactIndex.of(placed);
  machines.describeBy(facts);
  const install = detectInstall(facts);
  placeApiServerPods(facts, machines);
  addHostRoles(machines);
  const etcd = buildEtcd({ facts, machines, install });
  if (!install.managedBy) placeApiServerAddresses(facts, machines);
  const input = { facts, install, machines, ranges: readRangeSettings(facts) };
  const network = buildPodNetwork(input);
  placePodFailures(input, network);
  machines.freeze(network);
  return {
    ...input,
    etcd,
    network,
    listsAllPods: facts.wholeListing('pod') !== undefined,
    podIptables: facts.all('podIptables'),
    lonePods: machines.all.length === 1 ? facts.all('pod') : undefined,
    isCniAbsent: absentCnis({ ...input, network }),
    controlPlaneEndpoint: facts.one('kubeadmConfig')?.controlPlaneEndpoint,
    bootstrapTokens: facts.all('bootstrapToken'),
    listsAllTokens: facts.wholeListing('bootstrapToken') !== undefined,
    signedTokens: facts.one('cluster')?.signedTokens,
    isApiCurrent: !facts.one('apiContact')?.failure,
    systemPodListing: facts.wholeListing('pod', 'kube-system'),
    failedContacts: facts.all('apiContact').filter(({ failure }) => failure),
    podAddresses: machines.all.flatMap(({ podAddresses }) => podAddresses),
    comparison: compareMachines(machines),
    // A newer report replaces an older one of the same name, so this looks at what was given.
    namesakes: findNamesakes(given),
  };
}

export const clusterViewOf = memoise((topology: Topology): ClusterView => {
  const { facts, machines, etcd, podAddresses, comparison, namesakes, ...cluster } = topology;
  const { blocks, attachments, ...network } = cluster.network;
  return Object.freeze({ ...cluster, network: Object.freeze(network) });
});

/** The machines that have evidence of their own. */
export const describedHosts = memoise(({ machines }: Topology): Machine[] =>
  machines.all.filter(({ host }) => host),
);
