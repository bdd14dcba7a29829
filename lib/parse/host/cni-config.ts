import { z } from 'zod';
import type { CniConfigFact } from '@/lib/evidence/facts';
import { canonicalCidr } from '@/lib/net/range';
import type { Format } from '@/lib/parse/format';
import { isPresent, unique } from '@/lib/util/collections';
import { jsonIn } from './json-blocks';
import { baseName, isFromCluster } from './lines';
import { pathOf } from './shown-files';

const text = z.string().optional();
const mtu = z.number().positive().optional().catch(undefined);
const ipam = z.object({
  type: text,
  subnet: text,
  ranges: z.array(z.array(z.object({ subnet: text }))).optional(),
});
const plugin = z.object({ type: text, mtu, ipam: ipam.optional(), delegate: z.object({ mtu }).optional() });
const config = plugin.extend({ name: text, plugins: z.array(plugin).optional() });

const CONFIG_PATH = /\.conflist$|\/net\.d\/[^/]+\.(?:conf|json)$/;

function factOf(document: z.infer<typeof config>, path: string | undefined): CniConfigFact {
  const plugins = document.plugins ?? [document];
  const ipams = plugins.map((each) => each.ipam).filter(isPresent);
  const subnets = ipams.flatMap(({ subnet, ranges = [] }) => [
    subnet,
    ...ranges.flat().map((range) => range.subnet),
  ]);
  return {
    file: path && baseName(path),
    network: document.name,
    plugins: plugins.map(({ type }) => type).filter(isPresent),
    ipam: ipams[0]?.type,
    subnets: unique(subnets.map((subnet) => canonicalCidr(subnet ?? '')).filter(isPresent)),
    mtu: plugins.map((each) => each.mtu ?? each.delegate?.mtu).find(isPresent),
  };
}

export const cniConfig: Format = {
  name: 'CNI config',
  read(section, found) {
    if (isFromCluster(section) || section.command('crictl')) return;
    const path = pathOf(section);
    const isOne = (json: string) =>
      CONFIG_PATH.test(path ?? '') ||
      (/"(?:cniVersion|ipam|delegate)"\s*:/.test(json) && /^\s*\{/.test(json) && json.includes('"type"'));
    const documents = jsonIn(found, { title: 'the CNI config', isOne, schema: config });
    for (const { value, lines } of documents) {
      const fact = factOf(value, documents.length === 1 ? path : undefined);
      if (fact.plugins.length > 0) found.add('cniConfig', fact, lines);
      else if (!section.filtered) found.problem('the CNI config names no plugin', lines[0]);
    }
  },
};
