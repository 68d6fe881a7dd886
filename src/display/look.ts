export type Tone = 'plain' | 'strong' | 'quiet' | 'warning' | 'bad' | 'good';

/** How text is drawn on one surface. Nothing is said by tone alone. */
export interface Look {
  /** Columns, or `Infinity` where lines are not wrapped. */
  width: number;
  paint(tone: Tone, text: string): string;
}

export const PLAIN: Look = { width: Infinity, paint: (_tone, text) => text };

const CODES: Record<Tone, string> = { plain: '', strong: '1', quiet: '2', warning: '33', bad: '31', good: '32' };

const inColor: Look['paint'] = (tone, text) => (CODES[tone] && text ? `\x1b[${CODES[tone]}m${text}\x1b[0m` : text);

/** Node's `hasColors` honours `NO_COLOR` and `TERM`. */
export function lookOf(stream: { isTTY?: boolean; columns?: number; hasColors?(): boolean }): Look {
  if (!stream.isTTY) return PLAIN;
  return { width: stream.columns || 80, paint: stream.hasColors?.() ? inColor : PLAIN.paint };
}
