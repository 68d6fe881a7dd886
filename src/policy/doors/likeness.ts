// What a `similar` grant covers at a door. Any other form can be granted only exactly.
import { hash } from 'node:crypto';
import type { OutsideFacts } from '../../core/sandbox.js';
import type { Likeness } from '../../core/verdict.js';
import { nameOf } from './acts/act.js';
import { isCompose } from './files.js';
import { type StrictForms, strictForm, valuesOf } from './strict-flags.js';

const TEXT = '-R,--repo= -b,--body= -F,--body-file=';
const COMPOSE = '-d,--detach --build --wait --force-recreate --remove-orphans';
const COMPOSE_VERBS = 'up|down|start|stop|restart|build|pull';

const FORMS: StrictForms<{ label: string }> = {
  'gh pr comment': { flags: TEXT, label: 'commenting on pull requests' },
  'gh issue comment': { flags: TEXT, label: 'commenting on issues' },
  'gh pr create': {
    flags: `${TEXT} -t,--title= -B,--base= -H,--head= -d,--draft -l,--label=`,
    label: 'opening pull requests',
  },
  'gh issue create': { flags: `${TEXT} -t,--title= -l,--label=`, label: 'opening issues' },
  'gh pr edit': {
    flags: `${TEXT} -t,--title= --add-label= --remove-label=`,
    label: 'editing the text and labels of pull requests',
  },
  'gh issue edit': {
    flags: `${TEXT} -t,--title= --add-label= --remove-label=`,
    label: 'editing the text and labels of issues',
  },
  'gh run rerun': { flags: '-R,--repo= --failed -j,--job=', label: 'running workflows again' },
  [`docker compose ${COMPOSE_VERBS}`]: {
    flags: COMPOSE,
    label: "starting, stopping and building this project's containers",
  },
  [`docker-compose ${COMPOSE_VERBS}`]: {
    flags: COMPOSE,
    label: "starting, stopping and building this project's containers",
  },
};

/** An address would name another repository, or another host. */
const PLAIN_OPERAND = /^#?\w[\w./-]*$/;
/** What comes from standard input or an address is not watched. */
const PLAIN_FILE = /^[^:]+\.(ya?ml|json)$/;

export function programLikeness(
  argv: readonly string[],
  cwd: string,
  { files = [] }: OutsideFacts,
): Likeness | undefined {
  const form = strictForm(FORMS, argv);
  if (!form?.operands.every((word) => PLAIN_OPERAND.test(word))) return undefined;
  // A file that is sent may be any of the user's, even one that the sandbox hides.
  if (valuesOf(form, '--body-file').some((file) => file !== '-')) return undefined;
  if (!valuesOf(form, '--file').every((file) => PLAIN_FILE.test(file))) return undefined;
  const target = form.flags.filter(([name]) => ['--repo', '--file', '--project-name', '--profile'].includes(name));
  // Hashed, because a key is stored with its grant and a list of files can be long.
  const state = isCompose(argv) ? hash('sha256', JSON.stringify(files)) : undefined;
  const where = nameOf(valuesOf(form, '--repo').at(-1) ?? cwd);
  return {
    key: `outside ${JSON.stringify([form.entry.label, cwd, target, state])}`,
    label: `${form.entry.label} in ${where}${state ? ', while its compose files stay as they are' : ''}`,
  };
}
