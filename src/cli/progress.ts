const EVERY_MS = 200;

/** Runs long work with a running count on standard error, if that is a terminal. */
export async function withProgress<T>(label: string, work: (add: (count: number) => void) => Promise<T>): Promise<T> {
  const { stderr } = process;
  let total = 0;
  let shownAt = performance.now();
  let shown = false;
  try {
    return await work((count) => {
      total += count;
      if (!stderr.isTTY || performance.now() - shownAt < EVERY_MS) return;
      shownAt = performance.now();
      shown = true;
      stderr.write(`\r${label}: ${total.toLocaleString('en')}`);
    });
  } finally {
    if (shown) stderr.write('\r\x1b[K');
  }
}
