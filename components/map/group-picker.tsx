import clsx from 'clsx';
import { BY_LABEL } from './groups';
import { useReport } from '@/components/report/report-context';
import { useGroupBy } from '@/components/report/view-state';
import { INPUT } from '@/components/ui/field';
import { unique } from '@/lib/util/collections';

export function GroupPicker({ value }: { value: string }) {
  const { nodes, labels = [] } = useReport();
  const [, setGroupBy] = useGroupBy();
  // A link may name a label that no longer parts the workers.
  const choices = unique([
    ...(nodes.some(({ zone }) => zone) ? ['zone'] : []),
    'subnet',
    ...labels.map(({ key }) => BY_LABEL + key),
    'none',
    value,
  ]);
  return (
    <label className="flex items-center gap-1.5 whitespace-nowrap text-muted">
      Group by
      <select
        value={value}
        onChange={({ target }) => void setGroupBy(target.value)}
        className={clsx(INPUT, 'w-28 truncate')}
      >
        {choices.map((choice) => (
          <option key={choice} value={choice}>
            {choice.replace(BY_LABEL, 'label ')}
          </option>
        ))}
      </select>
    </label>
  );
}
