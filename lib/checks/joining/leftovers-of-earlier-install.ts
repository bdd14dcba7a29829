import type { Check, Problem } from '@/lib/checks/check';
import type { Quote } from '@/lib/topology/quote';
import { onEach } from '@/lib/fixes/services';
import { unlessUnseen } from '@/lib/checks/hosts';
import type { FixStep } from '@/lib/knowledge/fix';
import { INSTALLERS } from '@/lib/knowledge/installers';
import { KUBEADM_STATE } from '@/lib/knowledge/installers/kubeadm';
import { saveFolders } from '@/lib/knowledge/saving';
import { type Topology, describedHosts } from '@/lib/topology/topology';
import { isNonEmpty, unique, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { who, list } from '@/lib/util/words';
import { foundOnHost, refusedByPreflight, type Leftover } from '@/lib/topology/joins/leftovers';
import { HOST_IS_LISTED } from '@/lib/fixes/joins';

interface Littered {
  name: string;
  leftovers: Leftover[];
  signs: Quote[];
  /** kubeadm itself has stopped at them. */
  refused: boolean;
}

function cleanUp({ name, leftovers }: Littered, { facts, install }: Topology): FixStep[] {
  const programs = [...facts.host(name).on('listener'), ...facts.host(name).on('process')].map(
    ({ program }) => program ?? '',
  );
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
  return [...steps, { text: 'Run the init or join again.' }].map((step) => ({ ...step, on: name }));
}

export function describe(hosts: NonEmpty<Littered>, topology: Topology): Problem {
  const things = unique(hosts.flatMap(({ leftovers }) => leftovers.map(({ what }) => what)));
  const isCertain = hosts.every(({ refused, signs }) => refused || signs.length > 0);
  return {
    severity: 'error',
    nodes: hosts,
    title: `An earlier install is in the way on ${who(hosts, 'host')}: ${list(things, 3)}`,
    effect:
      'kubeadm refuses to init or join there. With --ignore-preflight-errors it would mix the old credentials with the new.',
    settle: isCertain
      ? undefined
      : {
          text: 'See from their dates whether they are from an earlier try.',
          on: hosts[0].name,
          command: 'sudo ls -lR /etc/kubernetes',
        },
    evidence: hosts.flatMap(({ leftovers, signs }) => [...leftovers.map(({ quote }) => quote), ...signs]),
    fix: {
      steps: [
        {
          text: 'First see whether it is a member already. If it is listed as Ready, nothing needs doing.',
          command: 'kubectl get nodes',
        },
        ...onEach(hosts, (host) => cleanUp(host, topology)),
      ],
      warning:
        "This takes the host out of whatever cluster it is in. On a master it erases that etcd member's data: on an only master, the whole cluster.",
      confirm: HOST_IS_LISTED,
    },
  };
}

export const leftoversOfEarlierInstall: Check = {
  id: 'leftovers-of-earlier-install',
  family: 'joining',
  title: 'Leftovers of an earlier install',
  explanation:
    'kubeadm does not clean up after a failed try, and does not overwrite an earlier one. Its files and its running programs stop the next init or join, as do k3s and MicroK8s on the same host.',
  proof:
    "kubeadm's preflight stops at a file or a port; or a host that is no Node has them, and they belong to another cluster or to a half-removed install.",
  quietOn: [
    'A joined node',
    'Errors that a reset has ended',
    'Certificates copied by hand to a new master',
    'A balancer on port 6443',
  ],
  remedy: 'Copy what is there, run kubeadm reset, then join again.',
  breaks: ['preflight', 'kubelet'],
  explainedBy: ['load-balancer-port-conflict'],
  run(topology) {
    const hosts = describedHosts(topology);
    const littered = hosts.flatMap((machine): Littered | [] => {
      const leftovers = refusedByPreflight(machine, topology);
      if (leftovers.length > 0) return { name: machine.name, leftovers, signs: [], refused: true };
      const found = foundOnHost(machine, topology);
      return found ? { name: machine.name, ...found, refused: false } : [];
    });
    return unlessUnseen(
      isNonEmpty(littered) ? [describe(littered, topology)] : [],
      hosts.some(({ facts }) => facts.whole('file', '/etc/kubernetes')),
    );
  },
};
