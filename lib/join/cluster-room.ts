/** Whether the cluster has room for the newcomer: its name, its address and a pod range. */
import { capacityOf } from '@/lib/topology/cni/capacity';
import { makeRoom } from '@/lib/fixes/ranges';
import type { Finding } from '@/lib/checks/finding';
import { isReady } from '@/lib/topology/node-status';
import { quoteNode, quoteRange } from '@/lib/topology/quote';
import { cniTitle } from '@/lib/knowledge/cnis';
import type { Fix } from '@/lib/knowledge/fix';
import { freeBlocks } from '@/lib/net/blocks';
import { contains } from '@/lib/net/range';
import { isMaster, type NodeMachine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';
import { count, list } from '@/lib/util/words';
import type { JoinInput } from './endpoint';
import { asWarning, judge, met, obstacle, ofChecks, unknown, unmet, type Verdict } from './requirement';

export const NODES_UNREAD = 'The list of Nodes could not be read.';

/** While the API is away, what it last said may be out of date. */
export const knowsNodes = ({ facts }: Topology): boolean =>
  facts.wholeListing('node') !== undefined && !facts.one('apiContact')?.failure;

function release(holder: NodeMachine, what: string, { newcomer }: JoinInput): Fix {
  const { name } = holder;
  if (name === newcomer.replaces) return { steps: [{ text: `Finish the steps that remove ${name} first.` }] };
  const another = { text: `Give the new node another ${what}.` };
  if (isReady(holder)) return { steps: [another] };
  const removal = isMaster(holder)
    ? {
        text: `Or, if ${name} is dead for good, replace it: that removes its etcd member as well as its Node.`,
      }
    : { text: `Or, if ${name} is gone for good, delete its Node.`, command: sh`kubectl delete node ${name}` };
  return { steps: [another, removal] };
}

export function nameIsFree(input: JoinInput): Verdict {
  const { newcomer, topology } = input;
  const holder = topology.machines.nodeNamed(newcomer.name);
  if (!holder)
    return knowsNodes(topology) ? met(`No Node is called ${newcomer.name}.`) : unknown(NODES_UNREAD);
  return unmet('duplicate-hostname', {
    severity: 'error',
    nodes: [holder],
    title: `A Node called ${holder.name} already exists`,
    effect: isReady(holder)
      ? 'The join is refused, and leaves files behind that stop the next try.'
      : "The new host would take over the old Node's labels, taints and pods.",
    evidence: [quoteNode(holder, 'name', 'name', holder.name)],
    fix: release(holder, 'name', input),
  });
}

export function addressIsFree(input: JoinInput): Verdict {
  const { newcomer, topology } = input;
  const { address } = newcomer;
  const holder = topology.machines.nodes.find(({ addresses }) => addresses.includes(address));
  if (holder)
    return unmet('duplicate-internal-ip', {
      severity: 'error',
      nodes: [holder],
      title: `The address ${address} is already that of ${holder.name}`,
      effect: 'Traffic for one node would reach the other.',
      evidence: [quoteNode(holder, 'internalIps', 'address', address)],
      fix: release(holder, 'address', input),
    });
  const { network, ranges } = topology;
  const pools = network.ipam === 'cloud' ? [] : network.pools;
  const range = [...pools, ...ranges.services].find(({ cidr }) => contains(cidr, address));
  if (!range) return knowsNodes(topology) ? met(`No Node has ${address}.`) : unknown(NODES_UNREAD);
  return unmet('pod-cidr-overlaps-host-network', {
    severity: 'warning',
    nodes: [newcomer],
    title: `${address} lies in the cluster's own range ${range.cidr}`,
    effect: 'A pod or a Service can be given the same address.',
    evidence: [quoteRange(range)],
    fix: { steps: [{ text: `Give ${newcomer.name} an address outside ${range.cidr}.` }] },
  });
}

/** A node without a block of its own borrows addresses, so only a pool with none left stops it. */
function calicoRoom(topology: Topology, findings: Finding[]): Verdict {
  const { pools, blocks } = topology.network;
  const taken = blocks.map(({ cidr }) => cidr);
  const roomy = pools.find(
    ({ cidr, blockSize }) => blockSize && freeBlocks(cidr, blockSize, taken).length > 0,
  );
  return judge(
    ofChecks(findings, 'calico-pool-exhausted'),
    roomy && blocks.length > 0
      ? met(`Calico's pool ${roomy.cidr} has a free block.`)
      : unknown("No free block is seen in Calico's pools. A node without one borrows addresses from others."),
  );
}

export function podRangeIsFree({ newcomer, topology }: JoinInput, findings: Finding[]): Verdict {
  const { cni, ipam } = topology.network;
  if (ipam === 'calico') return calicoRoom(topology, findings);
  if (ipam === 'cloud' || ipam === 'own')
    return unknown(
      `${cniTitle(cni)} hands out addresses itself, and Plumbline cannot see how many are left.`,
    );
  if (ipam === 'podCIDR' && topology.ranges.allocates === false)
    return judge(
      ofChecks(findings, 'pod-cidr-not-assigned').map(asWarning),
      unknown(`Nothing assigns podCIDRs, so ${newcomer.name} needs one set by hand.`),
    );
  const capacities = ([4, 6] as const).flatMap((family) => capacityOf(topology, family) ?? []);
  if (capacities.length === 0 || !knowsNodes(topology))
    return unknown('The pod range, or what is in use of it, could not be read.');
  const full = capacities
    .filter(({ free }) => free === 0)
    .map(({ pools, total, blockSize }) =>
      obstacle('cluster-cidr-exhausted', {
        subject: pools[0].cidr,
        severity: ipam === 'unknown' ? 'warning' : 'error',
        title: `The pod range ${list(pools.map(({ cidr }) => cidr))} is full, so ${newcomer.name} would get no block`,
        effect: `It would register, but no pod on it could get an address${ipam === 'unknown' ? ', if your CNI uses podCIDRs' : ''}.`,
        compared: [{ label: 'Blocks', value: `${count(total, `/${blockSize} block`)}, 0 free`, wrong: true }],
        evidence: pools.map(quoteRange),
        fix: makeRoom(topology, pools[0].cidr),
      }),
    );
  const room = capacities.map(
    ({ pools, free }) => `${pools[0].cidr} has room for ${count(free, 'more node')}`,
  );
  return judge(full, met(`${list(room)}.`));
}
