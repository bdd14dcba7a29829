import { parseFlannelConfig } from '@/lib/parse/flannel-config';
import type { Format } from '@/lib/parse/format';
import { jsonBlocksIn } from './json-blocks';
import { pathOf, textOf } from './shown-files';

/** flanneld reads this file in place of a ConfigMap's, when it takes its subnets from Kubernetes. */
export const flannelNetConf: Format = {
  name: 'net-conf.json',
  read(section, found) {
    const location = pathOf(section);
    const [lines] = location?.endsWith('net-conf.json') ? jsonBlocksIn(found) : [];
    if (!location || !lines) return;
    found.use(lines);
    try {
      found.add(
        'flannelConfig',
        { store: 'configmap', location, ...parseFlannelConfig(textOf(lines)) },
        lines,
      );
    } catch (error) {
      found.problem(error instanceof Error ? error.message.replace(/\.$/, '') : 'it is damaged', lines[0]);
    }
  },
};
