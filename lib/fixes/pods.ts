import type { FixStep } from '@/lib/knowledge/fix';
import type { Machine } from '@/lib/topology/machines';
import { sh } from '@/lib/util/shell';
import { recreatePods } from './nodes';
import { nodeName } from './services';

/** For a node that was not drained first: a drain refuses to go on while a pod has no controller. */
export function saveAndRecreatePods(machine: Machine, text?: string): FixStep[] {
  const node = nodeName(machine.name);
  const recreate = recreatePods(machine);
  return [
    {
      text: `Save the definitions of the pods on ${machine.name}, to bring back any that no controller owns. Copy out what you need from emptyDir volumes too.`,
      command: sh`kubectl get pods -A --field-selector spec.nodeName=${node} -o yaml >${`pods-${node}.yaml`}`,
      backup: true,
    },
    { ...recreate, text: text ?? recreate.text, harm: 'data-loss' },
  ];
}

export const uncordon = ({ name }: Machine): FixStep => ({
  text: 'Let pods return.',
  command: sh`kubectl uncordon ${nodeName(name)}`,
});
