export type Emit = (output: unknown) => void;

/** A tool's final output. One that streams ends with its last. */
export async function finalOutput(result: unknown, emit?: Emit): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(result))) return result;
  let last: unknown;
  for await (last of result as AsyncIterable<unknown>) emit?.(last);
  return last;
}
