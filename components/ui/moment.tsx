'use client';

import { useSyncExternalStore } from 'react';

const neverChanges = () => () => {};

/** A date and time in the reader's own zone, which the server cannot know. */
export function Moment({ time }: { time: string }) {
  const text = useSyncExternalStore(
    neverChanges,
    () => new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' }),
    () => time,
  );
  return (
    <time dateTime={time} title={time} className="whitespace-nowrap">
      {text}
    </time>
  );
}
