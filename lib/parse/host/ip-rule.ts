import type { Format } from '@/lib/parse/format';
import { rangeOf } from './addresses';
import { ipCall, listsAll } from './ip-command';
import { matching, wordAfter, wordsOf } from './lines';

const RULE = /^(?<priority>\d{1,10}):\s+(?<not>not\s+)?from (?<from>all|[\da-f.:/]+)\s(?<rest>.*)/;

export const ipRule: Format = {
  name: 'ip rule',
  read(section, found) {
    const rules = matching(found.unread, RULE);
    for (const { line, groups } of rules) {
      const { priority, not, from = '', rest = '' } = groups;
      const table = wordAfter(wordsOf(rest), 'lookup');
      found.add(
        'routingRule',
        { priority: Number(priority), from: not ? undefined : rangeOf(from), table },
        line,
      );
    }
    const call = ipCall(section, 'rule');
    if (rules.length > 0 && listsAll(call) && call?.family !== 6) found.whole('routingRule');
  },
};
