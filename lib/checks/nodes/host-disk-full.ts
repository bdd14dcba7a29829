import type { Check } from '@/lib/checks/check';
import { onEach } from '@/lib/fixes/services';
import type { FixStep } from '@/lib/knowledge/fix';
import { crictlOf } from '@/lib/knowledge/installers/installer';
import { runtimeOn } from '@/lib/topology/kubelet';
import { conditionOf } from '@/lib/topology/node-status';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';
import { agree, who } from '@/lib/util/words';
import { findFaults } from './faults';
import type { OnMachine } from '@/lib/checks/machine-check';
import { fullDiskOn, type FullDisk } from './full-disks';

const foldersOf = ({ install }: Topology) => [
  '/var/lib/kubelet',
  install.profile.paths.data ?? '/var/lib',
  '/var/log',
];

function freeSpace(
  { name: on, machine, mount, lacksInodes }: OnMachine<FullDisk>,
  topology: Topology,
): FixStep[] {
  const folders = foldersOf(topology);
  const prune =
    runtimeOn(machine) === 'docker'
      ? 'sudo docker image prune -a'
      : `${crictlOf(topology.install.profile)} rmi --prune`;
  return [
    mount
      ? {
          text: `See what fills ${mount}.`,
          on,
          command: sh`sudo du -x -d 3 ${lacksInodes ? '--inodes' : '-h'} ${mount} | sort -h | tail -20`,
        }
      : {
          text: 'See which filesystem is short of space or inodes.',
          on,
          command: sh`df -h ${folders}; df -i ${folders}`,
        },
    {
      text: 'Grow the disk, or delete the images that no container uses. Never delete files under /var/lib/etcd or /var/lib/rancher.',
      on,
      command: prune,
    },
    {
      text: 'If that is not enough, have the journal drop its oldest entries.',
      on,
      command: 'sudo journalctl --vacuum-size=200M',
    },
  ];
}

export const hostDiskFull: Check = {
  id: 'host-disk-full',
  family: 'nodes',
  title: 'Disk full',
  explanation:
    'When the disk under the kubelet or the container runtime runs short of space or inodes, the kubelet deletes images, evicts pods and takes no new ones. On a master, etcd usually shares that disk.',
  proof:
    "The node reports DiskPressure, df shows the kubelet's, the runtime's or etcd's filesystem past the limit for eviction, or a write there finds no space.",
  quietOn: [
    'Full read-only mounts, and other filesystems that the cluster does not use',
    'The same error from running out of inotify watches',
    'A disk that has since been cleared',
  ],
  remedy: 'Free space, or grow the disk.',
  breaks: ['kubelet', 'etcd-member', 'cni-agent-ready'],
  run: (topology) =>
    findFaults(
      topology,
      fullDiskOn,
      (group) => {
        const [{ name, mount }] = group;
        const lack = group.every(({ lacksInodes }) => lacksInodes) ? 'inodes' : 'disk';
        return {
          severity: 'error',
          title: `${who(group)} ${agree(group, 'is', 'are')} running out of ${lack}${mount && group.length === 1 ? ` on ${mount}` : ''}`,
          effect:
            'The kubelet evicts pods there and takes no new ones. With no room at all, the runtime and etcd stop too.',
          fix: {
            steps: onEach(group, (disk) => freeSpace(disk, topology)),
            warning:
              'Deleted images are pulled again when needed. On a host with no registry, they are gone.',
            confirm: {
              text: 'Use is below 85%. DiskPressure turns False about five minutes later.',
              on: name,
              command: sh`df -h ${mount ?? foldersOf(topology)}`,
            },
          },
        };
      },
      (machine) => conditionOf(machine, 'DiskPressure') ?? machine.facts.on('disk')[0],
    ),
};
