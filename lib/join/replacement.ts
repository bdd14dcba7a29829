import { editBalancer } from '@/lib/fixes/balancers';
import { apiBalancersOf } from '@/lib/topology/control-plane/balancers';
import { hostOf } from '@/lib/net/scope';
import { isMaster } from '@/lib/topology/machines';
import { buildTopology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';
import { list } from '@/lib/util/words';
import { backupStanding, quorumStanding, removalStanding } from './replacement-etcd';
import { unseen, type ReplacementInput, type Replacing, type Standing } from './replacement-step';
import type { ReplacementStep } from './types';

function deletionStanding({ newcomer, topology, dead, issued }: Replacing): Standing {
  const isGone = !topology.machines.nodeNamed(dead) && topology.facts.wholeListing('node');
  if (issued || isGone) return { state: 'done', detail: `The old Node ${dead} is gone.` };
  const inventory = {
    text: `Take ${dead} out of every group of the inventory. The first host of the masters' and etcd's groups must be a working one.`,
  };
  return {
    state: 'waiting',
    detail: `The Node ${dead} holds its name, its address and its pod range.`,
    steps: [
      { text: 'Delete it.', command: sh`kubectl delete node ${dead}` },
      ...(newcomer.method === 'kubespray' ? [inventory] : []),
    ],
  };
}

function joinStanding({ newcomer: { name }, joined }: Replacing): Standing {
  return joined
    ? { state: 'done', detail: `${name} has joined.` }
    : { state: 'waiting', detail: `Go on to check the cluster and ${name}, and to get the command.` };
}

function balancerStanding(replacing: Replacing): Standing {
  const { newcomer, topology, pasted, dead } = replacing;
  const { machines } = topology;
  const endpoint = machines.find(hostOf(topology.install.apiEndpoint ?? '') ?? '');
  const [balancer] = [...apiBalancersOf(topology), ...apiBalancersOf(buildTopology(pasted))].reverse();
  if (!balancer && endpoint && isMaster(endpoint) && topology.facts.one('kubeadmConfig'))
    return {
      state: 'skipped',
      detail: `There is no balancer: the API endpoint is ${endpoint.name}'s own address.`,
    };

  const backends = balancer?.backends.flatMap((backend) => hostOf(backend) ?? []) ?? [];
  const isNew = (host: string) => host === newcomer.address || machines.find(host)?.name === newcomer.name;
  const strays = backends.filter((host) => !isNew(host) && !machines.find(host)?.node);
  if (backends.some(isNew) && strays.length === 0)
    return {
      state: 'done',
      detail: `The balancer's config has ${newcomer.name}, and no master that is gone.`,
    };

  const text = `Put ${newcomer.address} in place of ${list(strays) || `the address of ${dead}`} among the API's backends.`;
  const host = machines.named(balancer?.origin.host)?.name;
  return unseen('balancer', replacing, {
    detail: "Paste HAProxy's or nginx's config afterwards, and Plumbline checks it.",
    steps:
      balancer && host
        ? editBalancer(balancer.program, host, balancer.origin, text)
        : [
            {
              text: `${text} With kube-vip or keepalived, set that up on ${newcomer.name} as on the other masters.`,
            },
          ],
  });
}

const STEPS: [name: ReplacementStep['name'], title: string, standing: (replacing: Replacing) => Standing][] =
  [
    ['quorum', 'Confirm that etcd has quorum', quorumStanding],
    ['backup', 'Back up etcd', backupStanding],
    ['remove-member', "Remove the dead master's etcd member", removalStanding],
    ['delete-node', 'Delete its Node', deletionStanding],
    ['join', 'Join the new master', joinStanding],
    ['balancer', 'Update the balancer', balancerStanding],
  ];

const isOpen = ({ state }: ReplacementStep) => state === 'waiting' || state === 'failed';

/** Empty for a join that replaces nothing. */
export function replacementSteps(input: ReplacementInput): ReplacementStep[] {
  const dead = input.newcomer.replaces;
  if (!dead) return [];
  const steps: ReplacementStep[] = [];
  for (const [name, title, standingOf] of STEPS) {
    const standing: Standing = steps.some(isOpen)
      ? { state: 'locked', detail: '' }
      : standingOf({ ...input, dead });
    steps.push({ name, title, steps: [], takesPaste: false, ...standing });
  }
  return steps;
}
