import type { Check, Problem } from '@/lib/checks/check';
import { saveAndRecreatePods } from '@/lib/fixes/pods';
import { onEach } from '@/lib/fixes/services';
import { unlessUnseen } from '@/lib/checks/hosts';
import { quoteBlock, quoteEvent, quoteHost, type Quote } from '@/lib/topology/quote';
import { originOf } from '@/lib/evidence/known';
import { cniProfile } from '@/lib/knowledge/cnis';
import { canonicalCidr, familyOf } from '@/lib/net/range';
import { configsOn } from '@/lib/topology/cni/configs';
import type { Block } from '@/lib/topology/cni/pod-network';
import { isLater, isSince } from '@/lib/evidence/order';
import type { Machine } from '@/lib/topology/machines';
import { type Topology, describedHosts } from '@/lib/topology/topology';
import { groupBy, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';
import { sandboxFailures, type Failure } from '@/lib/topology/cni/failures';

const BRIDGE = 'cni0';

interface Stale {
  name: string;
  machine: Machine;
  bridge: string;
  held: string | undefined;
  wanted: string;
  quotes: Quote[];
}

/** The bridge's subnets, from its addresses or else from its route. None once a later listing lacks it. */
function subnetsOf(bridge: string, host: string, { facts }: Topology) {
  const link = facts
    .host(host)
    .on('link')
    .find(({ name }) => name === bridge);
  const listing = facts.host(host).whole('link');
  if (link && listing && isLater(listing, link.origin)) return [];
  if (link?.addresses) {
    const origin = originOf(link, 'addresses');
    return link.addresses.map(({ ip, subnet }) => ({
      subnet,
      quote: quoteHost(origin, `${bridge}: ${subnet.replace(/^[^/]+/, ip)}`, ip),
    }));
  }
  const routes = facts
    .host(host)
    .on('route')
    .filter(({ device, via, source }) => device === bridge && !via && source);
  return routes.map(({ to, origin }) => ({
    subnet: to,
    quote: quoteHost(origin, `${to} dev ${bridge}`, to),
  }));
}

function fromLog({ name, machine, event }: Failure, topology: Topology): Stale[] {
  const { bridge = BRIDGE } = event.values ?? {};
  const wanted = canonicalCidr(event.values?.wanted ?? '');
  const held = subnetsOf(bridge, name, topology);
  const listing = topology.facts.host(name).whole('link');
  const isGone = held.length === 0 && listing && isSince(listing, event.origin);
  const isRight = held.some(
    ({ subnet, quote }) => subnet === wanted && (quote.origin.time ?? !isLater(event.origin, quote.origin)),
  );
  if (!wanted || isGone || isRight) return [];
  const quotes = [quoteEvent(event), ...held.map(({ quote }) => quote)];
  return [{ name, machine, bridge, held: held[0]?.subnet, wanted, quotes }];
}

/** Where these disagree with each other, the bridge that follows one of them is not the fault. */
function expectedOn({ facts }: Machine, blocks: Block[]) {
  const [config] = configsOn(facts);
  const files = [
    ...facts.on('subnetEnv').map(({ subnets, origin }) => ({ subnets, origin, key: 'FLANNEL_SUBNET' })),
    ...(config?.content?.plugins[0] === 'bridge' ? [{ ...config.content, key: config.file }] : []),
  ];
  return [
    ...blocks.map((block) => ({ cidr: block.cidr, quote: quoteBlock(block) })),
    ...files.flatMap(({ subnets, origin, key }) =>
      subnets.map((cidr) => ({ cidr, quote: quoteHost(origin, `${key}: ${cidr}`, cidr) })),
    ),
  ];
}

function fromState(machine: Machine, blocks: Block[], topology: Topology): Stale[] {
  const { name } = machine;
  const expected = expectedOn(machine, blocks);
  return subnetsOf(BRIDGE, name, topology)
    .flatMap(({ subnet, quote }) => {
      const own = expected.filter(({ cidr }) => familyOf(cidr) === familyOf(subnet));
      if (!own[0] || own.some(({ cidr }) => cidr === subnet)) return [];
      return {
        name,
        machine,
        bridge: BRIDGE,
        held: subnet,
        wanted: own[0].cidr,
        quotes: [quote, own[0].quote],
      };
    })
    .slice(0, 1);
}

function describe(group: NonEmpty<Stale>): Problem {
  const [first] = group;
  return {
    severity: 'error',
    nodes: group,
    title: `${first.bridge} on ${who(group)} still has an address from an earlier pod subnet`,
    effect:
      'New pods there stay in ContainerCreating, and other nodes cannot reach the pods that are on the old subnet.',
    compared: group.flatMap(({ name, bridge, held = 'another subnet', wanted }) => [
      { label: `${bridge} on ${name}`, value: held, wrong: true },
      { label: `${name}'s subnet`, value: wanted },
    ]),
    evidence: group.flatMap(({ quotes }) => quotes),
    fix: {
      steps: onEach(group, ({ name, machine, bridge }) => [
        {
          text: 'Delete the bridge. The next pod makes it again, with the right address.',
          on: name,
          command: sh`sudo ip link delete ${bridge}`,
        },
        ...saveAndRecreatePods(machine),
      ]),
      warning: 'Running pods there lose their network until they are recreated.',
      confirm: {
        text: `Its address is in ${first.wanted}.`,
        on: first.name,
        command: sh`ip addr show ${first.bridge}`,
      },
    },
  };
}

export const cni0StaleAddress: Check = {
  id: 'cni0-stale-address',
  family: 'cni',
  title: 'cni0 with an old address',
  explanation:
    "The bridge plugin gives cni0 the first address of the node's subnet, and refuses to change it. `kubeadm reset` leaves the bridge in place, so a node that joins again with another subnet cannot start any pod.",
  proof: `cni0's subnet is not the node's, or the runtime logs that it "already has an IP address different from" it.`,
  quietOn: [
    'cni0 at .1 with flannel.1 at .0',
    'No cni0 before the first pod',
    'An idle cni0 under a CNI that uses no bridge',
  ],
  remedy: 'Delete cni0, and recreate the pods.',
  breaks: ['pod-addresses', 'overlay'],
  explainedBy: ['conflicting-cni-config', 'flannel-subnet-env-copied', 'flannel-subnet-env-stale'],
  run(topology, { byCause }) {
    const { network, facts } = topology;
    const failures = sandboxFailures(topology, (type) => type === 'bridge-address-differs');
    const logged = groupBy(
      failures.flatMap((failure) => fromLog(failure, topology)),
      ({ machine }) => machine,
    );
    const bridged = cniProfile(network.cni).bridge === 'cni0' ? describedHosts(topology) : [];
    const stale = [
      ...[...logged.values()].map(([first]) => first),
      ...bridged.flatMap((machine) =>
        logged.has(machine) ? [] : fromState(machine, machine.blocks, topology),
      ),
    ];
    return unlessUnseen(byCause(stale).map(describe), facts.one('link') !== undefined);
  },
};
