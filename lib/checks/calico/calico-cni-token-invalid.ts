import { NOT_APPLICABLE, type Check } from '@/lib/checks/check';
import { sandboxFailures } from '@/lib/topology/cni/failures';
import { showPods } from '@/lib/fixes/nodes';
import { restartAllAgents } from '@/lib/fixes/services';
import { unlessUnseen } from '@/lib/checks/hosts';
import { quoteEvent } from '@/lib/topology/quote';
import { isPartOf } from '@/lib/knowledge/cnis';
import { absentCnis, isCniCertain } from '@/lib/topology/cni/deployment';
import { isNonEmpty, unique } from '@/lib/util/collections';
import { who } from '@/lib/util/words';

export const calicoCniTokenInvalid: Check = {
  id: 'calico-cni-token-invalid',
  family: 'calico',
  title: "The API rejects Calico's plugin",
  explanation:
    "Calico's plugin calls the API for every pod, with a token that calico-node writes to /etc/cni/net.d/calico-kubeconfig. The token expires, and some releases fail to renew it. It also stops working when the service account is recreated or the clock jumps.",
  proof:
    'The runtime logs "error getting ClusterInformation: connection is unauthorized", and Calico is deployed.',
  quietOn: ['The same line from the config of a Calico that was removed', 'Pods that have started since'],
  remedy: 'Restart calico-node, and upgrade it if this returns.',
  explainedBy: ['clock-skew'],
  run(topology) {
    const { network, facts } = topology;
    if (!isPartOf('calico', network.cni) || absentCnis(topology)('calico')) return NOT_APPLICABLE;
    const failures = sandboxFailures(topology, (type) => type === 'plugin-of-calico-unauthorised');
    if (!isNonEmpty(failures)) return unlessUnseen([], facts.one('event') !== undefined);
    const nodes = unique(failures.map(({ machine }) => machine));
    const restart = restartAllAgents(topology);
    return [
      {
        severity: 'error',
        nodes,
        title: `The API rejects the token of Calico's plugin on ${who(nodes)}`,
        effect:
          'New pods there stay in ContainerCreating, and deleted ones in Terminating. Running pods keep their network.',
        settle: isCniCertain(topology)
          ? undefined
          : {
              text: 'See whether Calico still runs here. If not, its config is a leftover: delete that.',
              command: 'kubectl get daemonsets -A',
            },
        evidence: failures.map(({ event }) => quoteEvent(event)),
        fix: {
          steps: [
            {
              text: `${restart.text} It writes a new token as it starts.`,
              command: restart.command,
            },
            {
              text: "If this returns after a day or so, upgrade Calico, applying the whole manifest so that its roles change too. Check the nodes' clocks as well.",
            },
          ],
          confirm: showPods(failures[0].machine, 'The waiting pods start by themselves within a minute.'),
        },
      },
    ];
  },
};
