import { NOT_APPLICABLE, type Check } from '@/lib/checks/check';
import { onEach, readAgentLog, restartAgent } from '@/lib/fixes/services';
import { unlessUnseen } from '@/lib/checks/hosts';
import { faultsOnHosts } from '@/lib/checks/overlay/hosts';
import { quoteEvent, quoteHost } from '@/lib/topology/quote';
import { SUBNET_ENV, subnetEnvCopies, subnetEnvOn } from '@/lib/topology/cni/flannel-hosts';
import { exists } from '@/lib/topology/host';
import { standingPodFailure } from '@/lib/topology/pod-failures';
import type { Machine } from '@/lib/topology/machines';
import { hasJoined } from '@/lib/topology/membership';
import { isStarting } from '@/lib/topology/node-status';
import { type Topology, describedHosts } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';
import { usesFlannel } from './ends';
import { FLANNEL_GUIDE } from './host-service';

/** /run is empty after a boot, and the kubelet starts pods before flannel has filled it. */
const AFTER_BOOT_SECONDS = 60;

function missingOn(machine: Machine, topology: Topology) {
  const { facts, machines } = topology;
  const file = exists(machine.facts, SUBNET_ENV);
  const justBooted = (machine.facts.on('host')[0]?.uptimeSeconds ?? Infinity) < AFTER_BOOT_SECONDS;
  const wasCopied = subnetEnvCopies(facts, machines).some(({ to }) => to === machine);
  if (file?.is || subnetEnvOn(machine) || wasCopied || justBooted || isStarting(machine)) return undefined;
  const complaint = standingPodFailure(machine, 'subnet-env-missing', 'flannel-started');
  const isRead =
    hasJoined(machine) && machine.facts.on('cniConfig').some(({ plugins }) => plugins.includes('flannel'));
  if (!complaint && !(file && isRead)) return undefined;
  const quotes = [
    ...(complaint ? [quoteEvent(complaint)] : []),
    ...(file ? [quoteHost(file.origin, `${SUBNET_ENV} does not exist.`)] : []),
  ];
  return { quotes };
}

export const flannelSubnetEnvMissing: Check = {
  id: 'flannel-subnet-env-missing',
  family: 'flannel',
  title: "flannel's subnet file is missing",
  explanation:
    "flanneld writes /run/flannel/subnet.env once it has a subnet, and flannel's CNI plugin reads it for every pod. So the missing file means that flanneld never got that far. Writing the file by hand lets pods start, without the tunnel or the routes that they need.",
  proof: "Pod sandboxes fail on that file, or a joined host with flannel's CNI config lacks it.",
  quietOn: ['The first minute after a boot', 'Errors from before flanneld wrote it'],
  remedy: 'Repair flanneld. Never write the file by hand.',
  reading: FLANNEL_GUIDE,
  symptom: true,
  breaks: ['node-network', 'overlay'],
  showsLossOf: ['pod-range', 'cni-agent-start', 'api-path'],
  explainedBy: [
    'flannel-etcd-endpoint-loopback',
    'cni-agent-not-running',
    'node-not-registered',
    'conflicting-cni-config',
    'cni-not-installed',
  ],
  run(topology, { byCause }) {
    if (!usesFlannel(topology)) return NOT_APPLICABLE;
    const hosts = describedHosts(topology);
    const problems = byCause(faultsOnHosts(topology, missingOn)).map((nodes) => ({
      severity: 'error' as const,
      nodes,
      title: `flannel has not written its subnet file on ${who(nodes)}`,
      effect: 'No pod there can get a network. flanneld is not running, or stops before it has a subnet.',
      evidence: nodes.flatMap(({ quotes }) => quotes),
      fix: {
        steps: onEach(nodes, ({ machine }) => [
          readAgentLog(machine, topology),
          restartAgent(machine, topology),
        ]),
        warning:
          'Do not write or copy the file by hand. Pods would start with no route to other nodes, and it is gone after a reboot.',
        confirm: { text: 'flanneld has written it.', on: nodes[0].name, command: sh`cat ${SUBNET_ENV}` },
      },
    }));
    return unlessUnseen(
      problems,
      hosts.some(({ facts }) => exists(facts, SUBNET_ENV)),
    );
  },
};
