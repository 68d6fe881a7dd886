import { MASK } from '../../src/core/json.js';
import { visible } from '../../src/display/visible.js';
import { t } from '../text/language.js';

const LONG_GAP = /\n{6,}/;

function spelledOut(text: string, keepTabs: boolean) {
  if (visible(text) === text && !text.includes(MASK)) return text;
  return text.split(/(\[masked\]|[^ -~])/u).map((piece) => {
    if (piece === MASK) return <span class="mask">{piece}</span>;
    if (visible(piece) === piece || (keepTabs && piece === '\t')) return piece;
    return <span class="unseen">{visible(piece)}</span>;
  });
}

/** Someone else's words, with whatever would be unseen spelled out, and unable to reorder their neighbours. */
export function Text({ text, keepTabs = false }: { text: string; keepTabs?: boolean }) {
  return <bdi dir="ltr">{spelledOut(text, keepTabs)}</bdi>;
}

/** Keeps line ends. A long gap is counted, because it could pass for the end of the text. */
export function Lines({ text }: { text: string }) {
  return (
    <>
      {text.split(new RegExp(`(${LONG_GAP.source}|\\n)`)).map((piece) => {
        if (piece === '\n') return piece;
        if (!LONG_GAP.test(piece)) return <Text text={piece} keepTabs />;
        return ['\n', <span class="unseen">{t.emptyLines(piece.length - 1)}</span>, '\n'];
      })}
    </>
  );
}
