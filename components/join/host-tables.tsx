import clsx from 'clsx';
import { Section } from '@/components/ui/section';
import { ToneIcon } from '@/components/ui/tone';
import type { HostReadiness, NeededPort } from '@/lib/join/types';
import { count } from '@/lib/util/words';

export function PeerTable({ name, peer, compared }: HostReadiness & { name: string }) {
  if (!peer || compared.length === 0) {
    return (
      <p className="text-muted">
        To compare {name} with a healthy node, add that node’s host report on the dashboard, under Add
        evidence.
      </p>
    );
  }
  const differences = compared.filter(({ differs }) => differs);
  return (
    <details open={differences.length > 0}>
      <summary className="py-0.5 text-muted hover:text-ink">
        Compared with {peer}: {count(differences.length, 'difference')} in {count(compared.length, 'setting')}
      </summary>
      <table className="data-table table-fixed wrap-anywhere">
        <thead>
          <tr>
            <th>Setting</th>
            <th className="truncate">{name}</th>
            <th className="truncate">{peer}</th>
          </tr>
        </thead>
        <tbody>
          {[...differences, ...compared.filter(({ differs }) => !differs)].map((row) => (
            <tr key={row.setting}>
              <td>{row.setting}</td>
              <td className={clsx('font-mono text-xs', row.differs && 'font-semibold text-warning')}>
                {row.differs && <ToneIcon tone="warning" className="mr-1 inline size-3 align-[-1px]" />}
                {row.own}
              </td>
              <td className="font-mono text-xs">{row.peers}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
}

export function PortTable({ ports }: { ports: NeededPort[] }) {
  return (
    <Section title="Ports that must be open">
      <table data-ports className="data-table">
        <thead>
          <tr>
            <th>Port</th>
            <th>Direction</th>
            <th>For</th>
          </tr>
        </thead>
        <tbody>
          {ports.map(({ port, direction, purpose }) => (
            <tr key={`${port} ${direction}`}>
              <td className="font-mono text-xs whitespace-nowrap">{port}</td>
              <td>{direction}</td>
              <td className="text-muted">{purpose}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Section>
  );
}
