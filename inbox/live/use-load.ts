import { useEffect, useState } from 'preact/hooks';
import type { Failure } from '../api.js';

interface Loaded<Value> {
  value?: Value;
  failure?: Failure;
}

/** Loads again when an input changes, and keeps the last value meanwhile. */
export function useLoad<Value>(load: () => Promise<Value>, inputs: unknown[]): Loaded<Value> {
  const [loaded, setLoaded] = useState<Loaded<Value> & { round: number }>({ round: 0 });
  const [rounds] = useState({ started: 0 });
  useEffect(() => {
    const round = ++rounds.started;
    const take = (result: Loaded<Value>) =>
      setLoaded((last) => (last.round > round ? last : { value: last.value, ...result, round }));
    load().then(
      (value) => take({ value }),
      (failure) => take({ failure }),
    );
  }, inputs);
  return loaded;
}
