import type { Format } from '@/lib/parse/format';

const ADDED =
  /^(?:Member +|Added member named \S{1,253} with ID )([\da-f]{10,16}) (?:added )?(?:as learner )?to cluster/;
const ADVICE = /^ETCD_(NAME|INITIAL_[A-Z_]{1,30})="(.*)"$/;

/** The variables that it prints are for the new member: they are not the settings of the host where it ran. */
export const memberAdd: Format = {
  name: 'etcdctl member add',
  read(_, found) {
    const lines = found.unread;
    lines.forEach((line, index) => {
      const id = ADDED.exec(line.text)?.[1];
      if (!id) return;
      const advice = lines.slice(index + 1, index + 6).filter(({ text }) => ADVICE.test(text));
      const variables = new Map(
        advice.map(({ text }) => ADVICE.exec(text) ?? []).map(([, name, value]) => [name, value]),
      );
      const values = { name: variables.get('NAME'), members: variables.get('INITIAL_CLUSTER') };
      const event = {
        type: 'etcd-member-announced',
        subject: id,
        values,
        text: line.text,
        count: 1,
      } as const;
      found.add('event', event, [line, ...advice]);
    });
  },
};
