import type { Check, Problem } from '@/lib/checks/check';
import { onEach, readKubeletLog, restartKubelet, showKubeletState } from '@/lib/fixes/services';
import { kubeletUnit } from '@/lib/topology/kubelet';
import { unlessUnseen } from '@/lib/checks/hosts';
import { type Topology, describedHosts } from '@/lib/topology/topology';
import { groupBy, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';
import { stateQuotes, stoppedOn, type Stopped } from '@/lib/topology/kubelet-state';

function describe(group: NonEmpty<Stopped>, { install }: Topology): Problem {
  const [{ exits, machine: first }] = group;
  const steps = onEach(group, ({ machine, disabled, saidWhy }) => [
    ...(exits
      ? [
          readKubeletLog(
            machine,
            install,
            saidWhy
              ? 'Repair what its last message names. The lines before that may say more.'
              : 'Read why it exits.',
          ),
        ]
      : []),
    restartKubelet(machine, install, exits ? 'Then start it again.' : 'Start it.'),
    ...(disabled
      ? [
          {
            text: 'Have it start at boot.',
            on: machine.name,
            command: sh`sudo systemctl enable ${kubeletUnit(machine, install)}`,
          },
        ]
      : []),
  ]);
  return {
    severity: 'error',
    namesCause: group.every(({ inactive, saidWhy }) => inactive || saidWhy),
    nodes: group,
    title: `The kubelet on ${who(group)} ${exits ? 'keeps exiting' : 'is stopped'}`,
    effect:
      'Nothing starts or restarts pods there. A registered node turns NotReady, and its pods are evicted after five minutes.',
    evidence: group.flatMap(({ quotes }) => quotes),
    fix: {
      steps,
      confirm: showKubeletState(first, install, 'It is still active half a minute later.'),
    },
  };
}

export const kubeletNotRunning: Check = {
  id: 'kubelet-not-running',
  family: 'nodes',
  title: 'Kubelet not running',
  explanation:
    'The API shows only that a node has gone silent. Its host shows whether the kubelet was stopped, or starts and exits, and then its last message names the reason. k3s and RKE2 run the kubelet within their own service.',
  proof:
    "On a host that has joined, the kubelet's service is down, its process is missing, or its log ends in an exit.",
  quietOn: ['A kubelet that waits for its first init or join', 'Errors that a later start has ended'],
  remedy: 'Repair what its log names, and start it.',
  symptom: true,
  breaks: ['kubelet', 'underlay'],
  showsLossOf: ['kubelet', 'registration'],
  run(topology, { byCause }) {
    const hosts = describedHosts(topology);
    const stopped = byCause(hosts.flatMap((machine) => stoppedOn(machine, topology)));
    const problems = stopped.flatMap((group) =>
      [...groupBy(group, ({ exits }) => exits).values()].map((alike) => describe(alike, topology)),
    );
    return unlessUnseen(
      problems,
      hosts.some(({ name }) => stateQuotes(topology, name)),
    );
  },
};
