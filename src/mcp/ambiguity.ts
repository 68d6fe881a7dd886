/** Far past what arguments may hold, and well short of what exhausts a stack. */
const MAX_DEPTH = 1000;

export interface Ambiguity {
  duplicateKey?: string;
  /** An integer that a double cannot hold. */
  inexactInteger?: string;
  tooDeep?: boolean;
}

function endOfString(json: string, opening: number): number {
  for (let quote = json.indexOf('"', opening + 1); ; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
}

/** What another parser could read differently in this valid JSON text. `JSON.parse` hides all of it. */
export function ambiguityOf(json: string): Ambiguity {
  const found: Ambiguity = {};
  const keys: (Set<string> | undefined)[] = [];
  const token = /["[\]{}]|-?\d[\d.eE+-]*/g;
  const colon = /\s*:/y;

  for (let match = token.exec(json); match; match = token.exec(json)) {
    const [text] = match;
    if (text === '"') {
      token.lastIndex = colon.lastIndex = endOfString(json, match.index);
      if (!colon.test(json)) continue;
      const quoted = json.slice(match.index, token.lastIndex);
      const key: string = quoted.includes('\\') ? JSON.parse(quoted) : quoted.slice(1, -1);
      if (keys.at(-1)?.has(key)) return { duplicateKey: key };
      keys.at(-1)?.add(key);
    } else if (text === '{' || text === '[') {
      if (keys.push(text === '{' ? new Set() : undefined) > MAX_DEPTH) return { tooDeep: true };
    } else if (text === '}' || text === ']') {
      keys.pop();
    } else if (text.length > 15 && /^-?\d+$/.test(text) && String(Number(text)) !== text) {
      found.inexactInteger ??= text;
    }
  }
  return found;
}

/** Some decoders, such as Go's, match keys without regard to case, and take `ſ` for `s`. */
export function folded(key: string): string {
  return key.toUpperCase().toLowerCase();
}

/** A key that is not among the expected ones, and that such a decoder would take for one of them or for a sibling. */
export function lookalikeAmong(keys: readonly string[], expected: readonly string[]): string | undefined {
  const unexpected = keys.filter((key) => !expected.includes(key));
  if (unexpected.length === 0) return undefined;
  const taken = new Set(expected.map(folded));
  return unexpected.find((key) => taken.size === taken.add(folded(key)).size);
}
