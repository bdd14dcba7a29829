import { containersOf } from './described-containers';
import { descriptionsIn, ownLines, type Description } from './description';
import { selectorIn } from './get-daemon-sets';
import type { DaemonSetFact } from '@/lib/evidence/facts';
import type { Format } from '@/lib/parse/format';
import { ApiObject } from '@/lib/parse/kubernetes/api-object';
import { daemonSetReader } from '@/lib/parse/kubernetes/daemon-set';

const MARK = /^\s*Desired Number of Nodes Scheduled:/;

const countIn = (value = '') => (/^\d+$/.test(value) ? Number(value) : undefined);

/** A description leaves out affinity and host networking, so those stay unknown. */
function templateOf({ name, fields, filtered, value }: Description): Partial<DaemonSetFact> {
  if (filtered || value('Volumes') === undefined) return {};
  const volumes = fields
    .filter(({ heading }, index) => heading === 'Name' && fields[index - 1]?.value.startsWith('ConfigMap'))
    .map((field) => ({ configMap: { name: field.value } }));
  const spec = { template: { spec: { containers: containersOf(fields), volumes } } };
  const [read] =
    daemonSetReader.read(new ApiObject('DaemonSet', { metadata: { name }, spec }))?.daemonSet ?? [];
  return { containers: read?.containers, flags: read?.flags, env: read?.env, configMaps: read?.configMaps };
}

export const describeDaemonSet: Format = {
  name: 'kubectl describe daemonset',
  read(section, found) {
    for (const description of descriptionsIn(section, found, 'daemonSet', MARK)) {
      const { name, namespace, value, fields } = description;
      if (!fields.some(({ isHeading }) => isHeading)) continue;
      const fact = {
        name,
        namespace,
        nodeSelector: selectorIn(value('Node-Selector') ?? ''),
        desired: countIn(value('Desired Number of Nodes Scheduled')),
        ready: countIn(value('Number of Nodes Scheduled with Available Pods')),
        ...templateOf(description),
      };
      found.add('daemonSet', fact, ownLines(description));
    }
  },
};
