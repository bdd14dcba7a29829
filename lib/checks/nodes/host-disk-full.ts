import { needs, type Check } from '@/lib/checks/check';
import { GET } from '@/lib/checks/commands';
import { onEach } from '@/lib/checks/fixes/services';
import { quoteCondition } from '@/lib/checks/quote';
import { isRancher } from '@/lib/topology/install';
import { conditionOf } from '@/lib/topology/node-status';
import { isNonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { agree, who } from '@/lib/util/words';

export const hostDiskFull: Check = {
  id: 'host-disk-full',
  family: 'nodes',
  title: 'Disk full',
  explanation:
    'When the disk under the kubelet or the container runtime runs short of space or inodes, the kubelet deletes images, evicts pods and takes no new ones. On a master, etcd usually shares that disk.',
  proof: 'The node reports DiskPressure.',
  quietOn: ['Full read-only mounts, which the kubelet does not count'],
  remedy: 'Free space, or grow the disk.',
  run({ machines, install }) {
    if (!machines.nodes.some((machine) => conditionOf(machine, 'DiskPressure'))) return needs(GET.nodes);
    const pressed = machines.nodes.flatMap((machine) => {
      const condition = conditionOf(machine, 'DiskPressure');
      return condition?.status === 'True'
        ? { name: machine.name, machine, quote: quoteCondition(machine, condition) }
        : [];
    });
    if (!isNonEmpty(pressed)) return [];
    return [
      {
        severity: 'error',
        nodes: pressed,
        title: `${who(pressed)} ${agree(pressed, 'is', 'are')} running out of disk`,
        effect: 'The kubelet evicts pods there and takes no new ones.',
        evidence: pressed.map(({ quote }) => quote),
        fix: {
          steps: onEach(pressed, ({ name: on, machine }) => {
            const docker = machine.node.runtime?.startsWith('docker');
            const folders = [
              '/var/lib/kubelet',
              isRancher(install) ? '/var/lib/rancher' : '/var/lib',
              '/var/log',
            ];
            return [
              {
                text: 'See which filesystem is short of space or inodes.',
                on,
                command: sh`df -h ${folders}; df -i ${folders}`,
              },
              {
                text: 'Delete unused images and old logs.',
                on,
                command: `sudo ${docker ? 'docker image prune -a' : 'crictl rmi --prune'}; sudo journalctl --vacuum-size=200M`,
              },
            ];
          }),
          warning: 'Deleted images are pulled again when needed. On a host with no registry, they are gone.',
          confirm: {
            text: 'DiskPressure turns False about five minutes later.',
            command: sh`kubectl describe node ${pressed[0].name}`,
          },
        },
      },
    ];
  },
};
