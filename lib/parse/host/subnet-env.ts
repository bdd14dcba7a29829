import { canonicalCidr } from '@/lib/net/range';
import type { Format } from '@/lib/parse/format';
import { isPresent } from '@/lib/util/collections';
import { integerOf } from './lines';
import { filesIn } from './shown-files';
import { statementsIn, valueOf } from './statements';

const VARIABLE = /^\s*(?:export\s+)?FLANNEL_(?:(?:IPV6_)?(?:NETWORK|SUBNET)|MTU|IPMASQ)\s*=/;

export const subnetEnv: Format = {
  name: 'subnet.env',
  read(section, found) {
    for (const file of filesIn(section, found)) {
      const lines = file.lines.filter(({ text }) => VARIABLE.test(text));
      const byName = new Map(statementsIn(lines).map((statement) => [statement.name, statement]));
      const rangesOf = (name: string) => {
        const statement = byName.get(name);
        const ranges = statement ? valueOf(statement).split(',').filter(Boolean).map(canonicalCidr) : [];
        if (!ranges.every(isPresent)) found.problem(`${name} is not an address range`, statement?.line);
        return ranges.filter(isPresent);
      };
      const networks = ['FLANNEL_NETWORK', 'FLANNEL_IPV6_NETWORK'].flatMap(rangesOf);
      const subnets = ['FLANNEL_SUBNET', 'FLANNEL_IPV6_SUBNET'].flatMap(rangesOf);
      const statement = byName.get('FLANNEL_MTU');
      const mtu = statement && integerOf(valueOf(statement));
      if (statement && !mtu) found.problem('FLANNEL_MTU is not a number', statement.line);
      if (networks.length + subnets.length > 0 || mtu)
        found.add('subnetEnv', { networks, subnets, mtu }, lines);
    }
  },
};
