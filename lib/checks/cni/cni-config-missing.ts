import { needs, type Check } from '@/lib/checks/check';
import { GET } from '@/lib/checks/commands';
import { onEach, restartAgent } from '@/lib/checks/fixes/services';
import { quoteReady } from '@/lib/checks/quote';
import { conditionOf, isStarting, lacksCniConfig } from '@/lib/topology/node-status';
import { sh } from '@/lib/util/shell';
import { agree, who } from '@/lib/util/words';
import { noCniInstalled } from './cni-not-installed';

export const cniConfigMissing: Check = {
  id: 'cni-config-missing',
  family: 'cni',
  title: 'No CNI config on a node',
  explanation:
    "The container runtime reads the pod network from /etc/cni/net.d. The CNI's pod writes a file there when it starts, and not again, so a file that was deleted stays missing. The node turns NotReady.",
  proof: 'The kubelet reports that its network plugin is not ready, in a cluster that has a CNI.',
  quietOn: ["A new node's first two minutes", 'A host that has not joined'],
  remedy: 'Restart the CNI on that node.',
  explainedBy: ['cni-agent-not-running', 'pod-cidr-not-assigned', 'cluster-cidr-exhausted'],
  run(topology, { byCause }) {
    const { machines, network } = topology;
    if (!machines.nodes.some((machine) => conditionOf(machine, 'Ready'))) return needs(GET.nodes);
    if (noCniInstalled(topology)) return [];
    const peer = machines.nodes.find((machine) => conditionOf(machine, 'Ready')?.status === 'True');
    const noAgent =
      network.agents.length === 0 &&
      topology.install.installer !== 'k3s' &&
      topology.facts.wholeListing('daemonSet');
    return byCause(machines.nodes.filter((machine) => lacksCniConfig(machine) && !isStarting(machine))).map(
      (nodes) => ({
        severity: 'error',
        nodes,
        title: `${who(nodes)} ${agree(nodes, 'has', 'have')} no CNI config`,
        effect: 'No new pod can start there, except on the host network.',
        evidence: nodes.flatMap(quoteReady),
        fix: {
          steps: onEach(nodes, (machine) => [
            noAgent
              ? {
                  text: `No DaemonSet writes the config here. Put it back in /etc/cni/net.d as it was installed${peer ? `: ${peer.name} has one to compare with, but keep this node's own subnet` : ''}.`,
                  on: machine.name,
                }
              : restartAgent(machine, topology),
            {
              text: 'If the file is there and the node stays NotReady, restart the container runtime.',
              on: machine.name,
              command: 'sudo ls -l /etc/cni/net.d',
            },
          ]),
          confirm: { text: 'The node turns Ready.', command: sh`kubectl get node ${nodes[0].name}` },
        },
      }),
    );
  },
};
