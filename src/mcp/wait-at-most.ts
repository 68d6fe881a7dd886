/** Resolves when the work settles, the time is up or the signal aborts, whichever is first. */
export function waitAtMost(milliseconds: number, work: Promise<unknown>, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', done);
      resolve();
    };
    const timer = setTimeout(done, signal?.aborted ? 0 : milliseconds);
    signal?.addEventListener('abort', done);
    work.then(done, done);
  });
}
