/**
 * Never runs `task` twice at once. Every caller gets a run that began after its call, so those who
 * call during a run share the next one.
 */
export function oneAtATime<T>(task: () => Promise<T>): () => Promise<T> {
  let running: Promise<unknown> = Promise.resolve();
  let waiting: Promise<T> | undefined;
  return () => {
    if (!waiting) {
      waiting = running.then(() => {
        waiting = undefined;
        return task();
      });
      running = Promise.allSettled([waiting]);
    }
    return waiting;
  };
}
