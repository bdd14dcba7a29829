import { descriptionsIn, type Field } from './description';
import type { Format } from '@/lib/parse/format';
import { parseObjects } from '@/lib/parse/kubernetes/objects';

const MARK = /^\s*====$/;

/** Each key is underlined with dashes. */
function dataOf(fields: Field[]): Record<string, string> {
  const entries: [string, string[]][] = [];
  for (const [index, { line }] of fields.entries()) {
    if (/^\s*(BinaryData$|Events:)/.test(line.text)) break;
    if (fields[index + 1]?.value === '----') entries.push([line.text.trim().replace(/:$/, ''), []]);
    else if (line.text.trim() !== '----') entries.at(-1)?.[1].push(line.text);
  }
  return Object.fromEntries(entries.map(([key, lines]) => [key, lines.join('\n')]));
}

export const describeConfigMap: Format = {
  name: 'kubectl describe configmap',
  read(section, found) {
    for (const { name, namespace, fields, filtered } of descriptionsIn(section, found, 'configMap', MARK)) {
      const data = dataOf(fields);
      const [first, last] = [fields[0]?.line.number, fields.at(-1)?.line.number];
      // A key that a filter removed would pass for its default.
      if (filtered || Object.keys(data).length === 0 || !first || !last) continue;
      const { observations, problems } = parseObjects(
        [{ kind: 'ConfigMap', metadata: { name, namespace }, data }],
        {
          origin: { ...found.where, line: first },
          whole: false,
        },
      );
      found.problems.push(...problems);
      found.addObservations(observations, [[first, last]]);
    }
  },
};
