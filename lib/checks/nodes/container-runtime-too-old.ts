import type { Check } from '@/lib/checks/check';
import { onEach } from '@/lib/fixes/services';
import type { FixStep } from '@/lib/knowledge/fix';
import { containerdVersionOn } from '@/lib/topology/kubelet';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';
import { FIRST_WITH_V1, oldRuntimeOn, type OldRuntime } from './cri';
import { findFaults } from './faults';
import type { OnMachine } from '@/lib/checks/machine-check';
import { resume, staysUp } from '@/lib/fixes/kubelet';

function upgrade({ kind, name: on }: OnMachine<OldRuntime>): FixStep {
  const source =
    kind === 'containerd'
      ? " If your distribution has none, Docker's repository has containerd.io; take cri out of disabled_plugins in the config that it ships."
      : '';
  return {
    text: `Install ${kind} ${FIRST_WITH_V1[kind]} or later.${source} Then restart it.`,
    on,
    command: sh`sudo systemctl restart ${kind === 'cri-dockerd' ? 'cri-docker' : kind}`,
  };
}

export const containerRuntimeTooOld: Check = {
  id: 'container-runtime-too-old',
  family: 'nodes',
  title: 'Container runtime too old',
  explanation:
    'From 1.26 the kubelet speaks only version 1 of the container runtime interface. containerd has that from 1.6, and cri-dockerd from 0.3. Several long-lived distributions package older ones, which worked until the kubelet was upgraded.',
  proof:
    "The runtime's version is older than that, under a kubelet that needs CRI v1 or says that it is not implemented.",
  quietOn: ['containerd 1.5 under kubelet 1.25', 'The same error when the CRI plugin is switched off'],
  remedy: 'Upgrade the runtime.',
  breaks: ['kubelet'],
  run: (topology) =>
    findFaults(
      topology,
      oldRuntimeOn,
      (group) => {
        const [{ kind, version, name, machine }] = group;
        return {
          severity: 'error',
          title: `${version ? `${kind} ${version}` : kind} on ${who(group)} is too old for the kubelet`,
          effect:
            'From 1.26 the kubelet needs CRI v1, and exits without it. The node is NotReady or cannot join.',
          settle: {
            text: `See whether it is older than ${FIRST_WITH_V1[kind]}. A containerd with cri in its disabled_plugins gives the same error.`,
            on: name,
            command: sh`${kind} --version`,
          },
          compared: [
            ...group.flatMap((fault) =>
              fault.version ? { label: fault.name, value: fault.version, note: kind, wrong: true } : [],
            ),
            { label: 'needed', value: `${FIRST_WITH_V1[kind]} or later` },
          ],
          fix: {
            steps: onEach(group, (fault) => [upgrade(fault), ...resume(fault.machine, topology)]),
            warning: 'Upgrading the runtime may restart the containers on that host.',
            confirm: staysUp(machine, topology),
          },
        };
      },
      (machine) => containerdVersionOn(machine),
    ),
};
