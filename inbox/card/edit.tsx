import { useState } from 'preact/hooks';
import { isJsonObject, type Json, MASK } from '../../src/core/json.js';
import { visible, visibleJson } from '../../src/display/visible.js';
import { Notice } from '../parts/page.js';
import { t } from '../text/language.js';
import { Button } from './button.js';
import { Panel, type PanelProps } from './panels.js';

/** One argument as it is typed. Without a name, it is all of them. */
interface Draft {
  name?: string;
  text: string;
  isJson: boolean;
}

const whole = (args: Json): Draft[] => [{ text: visibleJson(args, 2), isJson: true }];

function draftsOf(args: Json): Draft[] {
  if (!isJsonObject(args) || Object.keys(args).length === 0) return whole(args);
  return Object.entries(args).map(([name, value]) => {
    // A text box would hide some characters and rewrite others, so text that has them is edited as JSON.
    const isPlain = typeof value === 'string' && value.split(/[\n\t]/).every((line) => visible(line) === line);
    return { name, isJson: !isPlain, text: isPlain ? value : visibleJson(value, 2) };
  });
}

const labelOf = ({ name }: Draft) => (name === undefined ? t.argumentsAsJson : visible(name));

/** A number that parsing would round is not the number that was typed. */
function exactly(_: string, value: unknown): unknown {
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) throw new RangeError();
  return value;
}

function read(drafts: Draft[]): { args: Json } | { problem: string } {
  const members: [string, Json][] = [];
  for (const draft of drafts) {
    try {
      const value: Json = draft.isJson ? JSON.parse(draft.text, exactly) : draft.text;
      if (draft.name === undefined) return { args: value };
      members.push([draft.name, value]);
    } catch {
      return { problem: t.notJson(labelOf(draft)) };
    }
  }
  return { args: Object.fromEntries(members) };
}

export function EditPanel({ view, send, ...frame }: PanelProps) {
  const [drafts, setDrafts] = useState(() => draftsOf(view.args));
  const [problem, setProblem] = useState<string>();
  const hasMask = drafts.some(({ text }) => text.includes(MASK));

  const withArgs = (use: (args: Json) => void) => () => {
    const result = read(drafts);
    setProblem('problem' in result ? result.problem : undefined);
    if ('args' in result) use(result.args);
  };
  const approve = withArgs(async (args) => (await send('approve', { args })) && frame.close());

  return (
    <Panel {...frame} ready={frame.ready && !hasMask} action={t.confirmEdit} look="primary" onConfirm={approve}>
      {drafts.map((draft, index) => (
        <label key={draft.name}>
          {labelOf(draft)}
          <textarea
            class="code"
            rows={draft.text.split('\n').length}
            spellcheck={false}
            autocapitalize="off"
            autocorrect="off"
            value={draft.text}
            onInput={(event) => setDrafts(drafts.with(index, { ...draft, text: event.currentTarget.value }))}
          />
        </label>
      ))}
      {drafts[0]?.name !== undefined && (
        <Button ready look="subtle" onPress={withArgs((args) => setDrafts(whole(args)))}>
          {t.editAsJson}
        </Button>
      )}
      {hasMask && <Notice>{t.maskLeft}</Notice>}
      {problem && <Notice tone="bad">{problem}</Notice>}
    </Panel>
  );
}
