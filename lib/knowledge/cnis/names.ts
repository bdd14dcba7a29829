/** Which CNI a DaemonSet, a pod or a file is of. */
import { CNIS } from './index';

const AGENTS = CNIS.flatMap(({ id, agents }) =>
  agents ? { id, name: new RegExp(`^(?:${agents.source})$`) } : [],
);

/** The name of any CNI's DaemonSet, to build a pattern from. */
export const ANY_AGENT = CNIS.flatMap(({ agents }) => agents?.source ?? []).join('|');

/** By the names of a DaemonSet and its containers. One that runs all the parts of a CNI is that CNI's. */
export function cniOfAgentNames(...names: string[]): string | undefined {
  const ids = AGENTS.filter(({ name }) => names.some((one) => name.test(one))).map(({ id }) => id);
  return CNIS.find(({ parts }) => parts?.every((part) => ids.includes(part)))?.id ?? ids[0];
}

/** A DaemonSet's pod has its name, a dash and one random word. */
export const daemonSetOfPod = (pod: string): string => pod.replace(/-[a-z0-9]+$/, '');

export const isAgentPod = (pod: string): boolean => cniOfAgentNames(daemonSetOfPod(pod)) !== undefined;

export const cniNamedIn = (text: string): string | undefined =>
  CNIS.find(({ named }) => named?.test(text))?.id;
