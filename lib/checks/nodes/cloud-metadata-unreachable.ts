import { NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { quoteEvent, quoteHost, type Quote } from '@/lib/topology/quote';
import type { HostFacts } from '@/lib/evidence/host-facts';
import type { Known } from '@/lib/evidence/known';
import type { FixStep } from '@/lib/knowledge/fix';
import { eventsOn, runs, settingOn } from '@/lib/topology/host';
import { standing } from '@/lib/topology/standing';
import type { Machine } from '@/lib/topology/machines';
import { conditionOf } from '@/lib/topology/node-status';
import { type Topology, describedHosts } from '@/lib/topology/topology';
import { isNonEmpty, type NonEmpty } from '@/lib/util/collections';
import { who } from '@/lib/util/words';

interface Failing {
  name: string;
  failure: Known<'event'>;
}

const controllerExited = (facts: HostFacts) => eventsOn(facts, 'cloud-controller-exited').length > 0;

function noConfigDrive({ facts }: Topology, name: string): Quote | undefined {
  const [drive] = facts.host(name).on('configDrive');
  if (drive) return drive.present ? undefined : quoteHost(drive.origin, 'No volume is labelled config-2.');
  const [event] = eventsOn(facts.host(name), 'config-drive-missing');
  return event && quoteEvent(event);
}

function attachConfigDrive({ facts }: Topology, on: string): FixStep[] {
  const order = settingOn(facts.host(on), 'cloud', 'search-order')?.value;
  return [
    {
      text: "Only if neither will do, the server needs a config drive. Save an image of the server's disk first.",
      command: 'openstack server image create --wait SERVER',
      backup: true,
    },
    {
      text: 'Give the server a config drive: a small read-only volume with the same data. It is chosen when the server is created, so create it again with --use-config-drive (or config_drive in its template). Some OpenStack clouds offer no metadata service at all, only this.',
      harm: 'data-loss',
    },
    {
      text: 'Check that the host sees it. By default the provider looks there first, so nothing else needs setting.',
      on,
      command: 'sudo blkid -t LABEL=config-2',
    },
    ...(order && !/configdrive/i.test(order)
      ? [
          {
            text: 'Your cloud config leaves the drive out: set search-order=configDrive,metadataService under [Metadata].',
          },
        ]
      : []),
  ];
}

function describe(group: NonEmpty<Failing>, topology: Topology): Problem {
  const [{ name, failure }] = group;
  const address = failure.subject ?? '';
  const noDrive = noConfigDrive(topology, name);
  const provider = settingOn(topology.facts.host(name), 'kubelet', 'cloud-provider')?.value;
  const isOpenStack = provider === 'openstack' || failure.values?.openstack !== undefined;
  const exited = standing(topology.facts.host(name), 'kubelet-exited', 'kubelet-started');
  const isController = controllerExited(topology.facts.host(name));
  const loss = isController
    ? 'the cloud controller exits, and initialises no node'
    : `the kubelet cannot name its Node${exited ? ', and exits' : ''}`;
  return {
    severity: 'error',
    nodes: group,
    affects: isController ? 'all' : undefined,
    title: `The cloud provider on ${who(group)} gets no answer from the metadata service${noDrive ? ', and finds no config drive' : ''}`,
    effect: `${address} is no real server: a cloud answers at that address to tell each machine its own name and id. Without those ${loss}. The fault lies between the machine and its cloud, not in Kubernetes.`,
    settle:
      exited || isController
        ? undefined
        : {
            text: 'See whether it still fails.',
            on: name,
            command: 'sudo journalctl -u kubelet -n 30 --no-pager',
          },
    evidence: [...(noDrive ? [noDrive] : []), ...group.map((each) => quoteEvent(each.failure))],
    fix: {
      steps: [
        {
          text: `If your cloud does offer the service, look for a missing route, a firewall rule, or a proxy whose NO_PROXY lacks ${address}.`,
          on: name,
          command: 'ip route',
        },
        {
          text: "Or do without the cloud's volumes and balancers: take --cloud-provider and --cloud-config off the kubelet, and out of kubeadm's config.",
        },
        ...(isOpenStack ? attachConfigDrive(topology, name) : []),
      ],
      warning: isOpenStack ? 'A server that is created again starts with an empty disk.' : undefined,
      confirm: isController
        ? { text: 'The cloud controller stays Running.', command: 'kubectl get pods -A | grep cloud' }
        : { text: 'The kubelet stays up.', on: name, command: 'systemctl is-active kubelet' },
    },
  };
}

function failingOn(machine: Machine): Failing[] {
  const { name } = machine;
  const failure = standing(machine.facts, 'cloud-metadata-failed', 'kubelet-started');
  const exited = standing(machine.facts, 'kubelet-exited', 'kubelet-started');
  const isProvider = eventsOn(machine.facts, 'cloud-provider-asked-metadata').length > 0;
  if (failure && controllerExited(machine.facts)) return [{ name, failure }];
  const persists = exited ?? ((failure?.count ?? 0) > 1 && !runs(machine.facts, 'kubelet')?.is);
  return failure && isProvider && persists && conditionOf(machine, 'Ready')?.status !== 'True'
    ? [{ name, failure }]
    : [];
}

export const cloudMetadataUnreachable: Check = {
  id: 'cloud-metadata-unreachable',
  family: 'nodes',
  title: 'Cloud metadata unreachable',
  explanation:
    'A kubelet with a cloud provider asks the cloud what its machine is called before it does anything else. It asks at 169.254.169.254, a link-local address where the hypervisor answers. OpenStack can instead attach the same data as a config drive, and some of its clouds offer only that.',
  proof:
    "The cloud provider's requests to the metadata address fail, and the kubelet exits or keeps retrying.",
  quietOn: ['One failed try before a start that succeeds', 'Other programs that ask that address'],
  remedy: 'Attach a config drive, clear the way to the address, or drop the provider.',
  breaks: ['kubelet'],
  run(topology) {
    const { facts } = topology;
    const failing = describedHosts(topology).flatMap((machine) => failingOn(machine));
    if (isNonEmpty(failing)) return [describe(failing, topology)];
    const usesCloud =
      facts.all('setting').some(({ name, value }) => name === 'cloud-provider' && value !== '') ||
      facts.all('event').some(({ type }) => type === 'cloud-metadata-failed');
    return usesCloud ? [] : NOT_APPLICABLE;
  },
};
