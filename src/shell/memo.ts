import { Recent } from '../core/recent.js';

// Every rule on a program reads the same words and flags. Callers must not change what these functions return.

const LONGEST_KEY = 200;

/** A pure function of a text, which remembers its answers for short ones. */
export function memoized<Value>(compute: (text: string) => Value): (text: string) => Value {
  const answers = new Recent<Value>(8192);
  return (text) =>
    text.length > LONGEST_KEY ? compute(text) : (answers.get(text) ?? answers.set(text, compute(text)));
}

/** A pure function of an object that no longer changes. */
export function onceEach<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const answers = new WeakMap<Key, Value>();
  return (key) => answers.get(key) ?? (answers.set(key, compute(key)).get(key) as Value);
}
