import { needs, NOT_APPLICABLE, type Check } from '@/lib/checks/check';
import { GET } from '@/lib/fixes/commands';
import { usesFlannel } from '@/lib/topology/cni/flannel';
import { quoteValue } from '@/lib/topology/quote';
import { runs } from '@/lib/topology/host';
import { isMaster, type Machine } from '@/lib/topology/machines';
import { isStarting, networkedPods } from '@/lib/topology/node-status';
import { agree, who } from '@/lib/util/words';

export const controlPlaneOutsideOverlay: Check = {
  id: 'control-plane-outside-overlay',
  family: 'flannel',
  title: 'Masters outside the overlay',
  explanation:
    'Hand-built clusters often run flannel on the workers alone. That is fine for ordinary workloads. But the API server itself calls pods for admission webhooks, aggregated APIs such as metrics-server, and kubectl proxy, and from such a master those calls time out.',
  proof: 'Workers take part in flannel, and a master that runs no pods does not.',
  quietOn: ['Konnectivity, and the tunnels of k3s and RKE2', 'Managed control planes'],
  remedy: 'Run flannel on the masters too, if you need those features.',
  breaks: ['overlay'],
  run(topology) {
    const { facts, network, machines, install } = topology;
    const tunnelled =
      install.profile.traits.tunnelsToPods ||
      facts
        .all('program')
        .some(({ program, flags }) => program === 'konnectivity' || flags?.['egress-selector-config-file']);
    if (!usesFlannel(topology) || install.managedBy || tunnelled) return NOT_APPLICABLE;
    const masters = machines.all.filter(isMaster);
    if (masters.length === 0) return needs(GET.apiServers);
    if (network.attachments.size === 0) return [];
    // A host that is merely missing from the evidence may take part all the same.
    const isKnownAbsent = ({ node, facts: own }: Machine) =>
      network.ipam === 'flannel-etcd'
        ? facts.one('flannelLookup') !== undefined
        : node?.flannel === null || (!node && !!facts.wholeListing('node') && !runs(own, 'kubelet')?.is);
    const outside = masters.filter(
      (machine) =>
        isKnownAbsent(machine) &&
        !machine.end &&
        !machine.expected &&
        !isStarting(machine) &&
        networkedPods(machine).length === 0,
    );
    if (outside.length === 0) return [];
    return [
      {
        subject: 'cluster',
        severity: 'info',
        nodes: outside,
        title: `${who(outside, 'master')} ${agree(outside, 'takes', 'take')} no part in the overlay`,
        effect:
          'The API server there cannot reach pods, so admission webhooks, metrics-server and kubectl proxy time out. Other workloads are not affected.',
        evidence: outside.map(({ origin, name }) => quoteValue(origin, name, 'flannel subnet', 'none')),
        fix: {
          steps: [
            { text: 'Nothing, unless you need those. Then run flannel and kube-proxy on the masters too.' },
          ],
        },
      },
    ];
  },
};
