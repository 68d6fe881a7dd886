import type { Preview } from '../../src/core/call.js';
import { Text } from './text.js';

function Line({ line }: { line: string }) {
  const sign = line[0] ?? '';
  const Tag = sign === '+' ? 'ins' : sign === '-' ? 'del' : 'div';
  const isContent = '+- '.includes(sign);
  return (
    <Tag class={isContent ? 'line' : 'line hunk'}>
      <span class="sign">{isContent && sign}</span>
      <Text text={isContent ? line.slice(1) : line} keepTabs />
    </Tag>
  );
}

export function Diff({ path, diff }: Preview) {
  // The caption already names the file.
  const [header = '', remark] = /^(?:Index: .*\n)?(?:=+\n)?--- [^\t\n]*(?:\t(.*))?\n\+\+\+ .*\n(?=@@)/.exec(diff) ?? [];
  const lines = diff.slice(header.length).replace(/\n$/, '').split('\n');
  const countOf = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
  return (
    <figure class="diff">
      <figcaption>
        <Text text={remark ? `${path} (${remark})` : path} />
        <span class="good">+{countOf('+')}</span>
        <span class="bad">−{countOf('-')}</span>
      </figcaption>
      {lines.map((line) => (
        <Line line={line} />
      ))}
    </figure>
  );
}
