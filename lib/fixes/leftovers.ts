/** Takes an earlier install off a host. */
import type { HostFacts } from '@/lib/evidence/host-facts';
import type { Fix, FixStep } from '@/lib/knowledge/fix';
import { INSTALLERS } from '@/lib/knowledge/installers';
import { KUBEADM_STATE } from '@/lib/knowledge/installers/kubeadm';
import { saveFolders } from '@/lib/knowledge/saving';
import type { Install } from '@/lib/topology/install';
import type { Leftover } from '@/lib/topology/joins/leftovers';
import { unique } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { list, who } from '@/lib/util/words';
import { onEach } from './services';

interface Littered {
  name: string;
  facts: HostFacts;
  leftovers: Leftover[];
}

function cleanUp({ facts, leftovers }: Littered, install: Install): FixStep[] {
  const programs = [...facts.on('listener'), ...facts.on('process')].map(({ program }) => program ?? '');
  // Other distributions hold the same ports, and kubeadm reset does not touch them.
  const other = INSTALLERS.find(
    ({ marks: { process } }) => process && programs.some((one) => one.startsWith(process.name)),
  );
  const ports = leftovers.flatMap(({ what }) => /^port (\d+)/.exec(what)?.[1] ?? []);
  const steps: FixStep[] = [];
  if (ports.length > 0 && !other)
    steps.push({
      text: 'See what holds the ports. If it is no kubelet or part of its control plane, add this output to the evidence before you go on, or just stop that program.',
      command: sh`sudo ss -ltnp | grep -E ${`:(${ports.join('|')}) `}`,
    });
  steps.push(
    saveFolders([...KUBEADM_STATE, ...(other?.removal?.state ?? [])]),
    other?.removal
      ? {
          text: `Remove ${other.title}, which runs there, with its data and its local volumes.`,
          command: other.removal.command,
          harm: 'data-loss',
        }
      : {
          text: 'Undo the earlier install.',
          command: install.profile.traits.runsKubeadm
            ? 'sudo kubeadm reset -f'
            : 'sudo rm -rf /etc/kubernetes /var/lib/kubelet/pki',
          harm: 'data-loss',
        },
    {
      text: 'That leaves the old CNI config behind. Remove it, and reboot to clear its devices and rules.',
      command: 'sudo rm -rf /etc/cni/net.d && sudo reboot',
      harm: 'data-loss',
    },
  );
  if (leftovers.some(({ what }) => what.startsWith('/var/lib/etcd')))
    steps.push({
      text: 'If /var/lib/etcd is still not empty, move its content away.',
      command: 'sudo ls -A /var/lib/etcd',
    });
  return steps;
}

/** The words for hosts with leftovers. `afterwards` is done on each, once it is clean. */
export function clearLeftovers(
  hosts: Littered[],
  install: Install,
  confirm: FixStep,
  ...afterwards: FixStep[]
): { title: string; effect: string; fix: Fix } {
  const things = unique(hosts.flatMap(({ leftovers }) => leftovers.map(({ what }) => what)));
  return {
    title: `An earlier install is in the way on ${who(hosts, 'host')}: ${list(things, 3)}`,
    effect:
      'kubeadm refuses to init or join there. With --ignore-preflight-errors it would mix the old credentials with the new.',
    fix: {
      steps: [
        {
          text: 'First see whether it is a member already. If it is listed as Ready, nothing needs doing.',
          command: 'kubectl get nodes',
        },
        ...onEach(hosts, (host) =>
          [...cleanUp(host, install), ...afterwards].map((step) => ({ ...step, on: host.name })),
        ),
      ],
      warning:
        "This takes the host out of whatever cluster it is in. On a master it erases that etcd member's data: on an only master, the whole cluster.",
      confirm,
    },
  };
}
