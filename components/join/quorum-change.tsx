import { quorumState } from '@/components/etcd/etcd-words';
import { Facts, Section } from '@/components/ui/section';
import { StateLabel } from '@/components/ui/tone';
import type { Quorum } from '@/lib/topology/etcd/view';
import { count } from '@/lib/util/words';

function QuorumLine(quorum: Quorum) {
  const { tone, text } = quorumState(quorum);
  return (
    <span className="flex flex-wrap gap-x-3">
      {count(quorum.voters, 'voter')}, quorum {quorum.needed} <StateLabel tone={tone}>{text}</StateLabel>
    </span>
  );
}

export function QuorumChange({ before, after }: Record<'before' | 'after', Quorum | null>) {
  return (
    <div data-quorum>
      <Section title="etcd’s quorum">
        <Facts
          rows={[
            ['Before the join', before && <QuorumLine key="before" {...before} />],
            ['After it', after && <QuorumLine key="after" {...after} />],
          ]}
        />
      </Section>
    </div>
  );
}
