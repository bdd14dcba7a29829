import { machineCheck, type Fault, type Group, type Words } from '@/lib/checks/machine-check';
import { quoteEvent, quoteHost, type Quote } from '@/lib/topology/quote';
import type { HostFacts } from '@/lib/evidence/host-facts';
import type { Known } from '@/lib/evidence/known';
import type { FixStep } from '@/lib/knowledge/fix';
import { eventsOn, runs, settingOn } from '@/lib/topology/host';
import { standing } from '@/lib/topology/standing';
import type { Machine } from '@/lib/topology/machines';
import { conditionOf } from '@/lib/topology/node-status';
import { programOf } from '@/lib/knowledge/programs';
import { who } from '@/lib/util/words';

interface Failing extends Fault {
  kind: 'controller' | 'kubelet';
  failure: Known<'event'>;
}

function look(machine: Machine): Failing | undefined {
  const { facts } = machine;
  const failure = standing(facts, 'cloud-metadata-failed', 'kubelet-started');
  if (!failure) return undefined;
  const shown = { failure, quotes: [quoteEvent(failure)] };
  if (eventsOn(facts, 'cloud-controller-exited').length > 0) return { ...shown, kind: 'controller' };
  const exited = standing(facts, 'kubelet-exited', 'kubelet-started');
  const isProvider = eventsOn(facts, 'cloud-provider-asked-metadata').length > 0;
  const persists = exited ?? (failure.count > 1 && !runs(facts, 'kubelet')?.is);
  return isProvider && persists && conditionOf(machine, 'Ready')?.status !== 'True'
    ? { ...shown, kind: 'kubelet', likely: !exited }
    : undefined;
}

function noConfigDrive(facts: HostFacts): Quote | undefined {
  const [drive] = facts.on('configDrive');
  if (drive) return drive.present ? undefined : quoteHost(drive.origin, 'No volume is labelled config-2.');
  const [event] = eventsOn(facts, 'config-drive-missing');
  return event && quoteEvent(event);
}

function attachConfigDrive({ facts, name: on }: Machine): FixStep[] {
  const order = settingOn(facts, 'cloud', 'search-order')?.value;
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

function describe(group: Group<Failing>): Words {
  const [{ name, machine, failure, kind, likely }] = group;
  const address = failure.subject ?? '';
  const noDrive = noConfigDrive(machine.facts);
  const provider = settingOn(machine.facts, 'kubelet', 'cloud-provider')?.value;
  const isOpenStack = provider === 'openstack' || failure.values?.openstack !== undefined;
  const isController = kind === 'controller';
  const loss = isController
    ? 'the cloud controller exits, and initialises no node'
    : `the kubelet cannot name its Node${likely ? '' : ', and exits'}`;
  return {
    affects: isController ? 'all' : undefined,
    title: `The cloud provider on ${who(group)} gets no answer from the metadata service${noDrive ? ', and finds no config drive' : ''}`,
    effect: `${address} is no real server: a cloud answers at that address to tell each machine its own name and id. Without those ${loss}. The fault lies between the machine and its cloud, not in Kubernetes.`,
    settle: {
      text: 'See whether it still fails.',
      on: name,
      command: 'sudo journalctl -u kubelet -n 30 --no-pager',
    },
    evidence: [...(noDrive ? [noDrive] : []), ...group.flatMap(({ quotes }) => quotes)],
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
        ...(isOpenStack ? attachConfigDrive(machine) : []),
      ],
      warning: isOpenStack ? 'A server that is created again starts with an empty disk.' : undefined,
      confirm: isController
        ? { text: 'The cloud controller stays Running.', command: 'kubectl get pods -A | grep cloud' }
        : { text: 'The kubelet stays up.', on: name, command: 'systemctl is-active kubelet' },
    },
  };
}

export const cloudMetadataUnreachable = machineCheck({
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
  look,
  couldShow: ({ facts }) =>
    (facts.on('setting').some(({ name, value }) => name === 'cloud-provider' && value !== '') &&
      facts.on('event').some(({ type }) => programOf(type) === 'kubelet')) ||
    eventsOn(facts, 'cloud-metadata-failed').length > 0,
  needs: null,
  describe,
});
