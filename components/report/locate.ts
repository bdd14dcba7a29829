import { useEffect, useEffectEvent } from 'react';
import { useSelection } from './view-state';

const listeners = new Set<(name: string) => void>();

/** Asks the open view to show a machine, although it may be the selected one already. */
export const locate = (name: string): void => listeners.forEach((listener) => listener(name));

/** Calls `show` when a machine is selected or searched for, and never for a new report. */
export function useLocating(show: (name: string) => void): void {
  const { node } = useSelection();
  const onLocate = useEffectEvent(show);
  useEffect(() => {
    const listener = (name: string) => onLocate(name);
    if (node) listener(node);
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }, [node]);
}
