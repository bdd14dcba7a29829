'use client';

import { useSyncExternalStore } from 'react';
import { formatDuration } from '@/lib/util/words';

const TICK_MS = 1000;

function subscribe(onTick: () => void) {
  const timer = setInterval(onTick, TICK_MS);
  return () => clearInterval(timer);
}

/** "4 min ago", kept up to date. */
export function Age({ time }: { time: string }) {
  const age = useSyncExternalStore(
    subscribe,
    () => formatDuration(Math.floor(Date.now() / TICK_MS) * TICK_MS - Date.parse(time)),
    () => null,
  );
  return (
    <time dateTime={time} title={time} className="whitespace-nowrap">
      {age && `${age} ago`}
    </time>
  );
}
