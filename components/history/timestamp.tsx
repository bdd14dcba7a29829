const FORMAT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

/** In the reader's zone, and to the second: a failing cluster stores several snapshots in a minute. */
export const formatTimestamp = (time: string): string => FORMAT.format(new Date(time));

export function Timestamp({ time }: { time: string }) {
  return (
    <time dateTime={time} title={time} className="whitespace-nowrap tabular-nums">
      {formatTimestamp(time)}
    </time>
  );
}
