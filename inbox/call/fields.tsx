import { type Json, MASK } from '../../src/core/json.js';
import { visible } from '../../src/display/visible.js';
import { Lines, Text } from './text.js';

/** Deeper than this, indentation would leave a phone no room for the value. */
const DEEPEST = 3;

/** Text that could be taken for another kind of value, or whose ends could not be seen. */
const AMBIGUOUS = /^$|^[\s"[{]|[ \t]$|^(true|false|null|-?\d+(\.\d+)?(e[+-]?\d+)?)$/;

function Value({ value, depth }: { value: Json; depth: number }) {
  if (typeof value === 'string') {
    const quoted = AMBIGUOUS.test(value) && value !== MASK;
    const endsLine = value.endsWith('\n');
    return (
      <span class={quoted ? 'string quoted' : 'string'}>
        <Lines text={endsLine ? value.slice(0, -1) : value} />
        {endsLine && <span class="mask">{visible('\n')}</span>}
      </span>
    );
  }
  if (typeof value === 'object' && value !== null && Object.keys(value).length > 0 && depth < DEEPEST) {
    return <Fields value={value} depth={depth} />;
  }
  return (
    <code class="literal">
      <Text text={JSON.stringify(value)} />
    </code>
  );
}

/** Arguments as names and values. Nothing is left out. */
export function Fields({ value, depth = 0 }: { value: Json; depth?: number }) {
  if (typeof value !== 'object' || value === null) return <Value value={value} depth={depth} />;
  const isList = Array.isArray(value);
  return (
    <dl class={isList ? 'fields list' : 'fields'}>
      {Object.entries(value).map(([name, member], index) => (
        <div key={name}>
          <dt>{isList ? `${index + 1}.` : <Text text={/^\S(.*\S)?$/.test(name) ? name : JSON.stringify(name)} />}</dt>
          <dd>
            <Value value={member} depth={depth + 1} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
