// The forms that run outside without a question. Each only reads, reveals no credential, writes no file, starts no
// other program and talks to no host but the user's own. A flag that is not listed asks.
import type { OutsideFacts } from '../../../core/sandbox.js';
import { strictForm } from '../strict-flags.js';
import { CLOUDS } from './clouds.js';
import { CLUSTERS } from './clusters.js';
import { CONTAINERS } from './containers.js';
import { GH } from './gh.js';
import { hasPlainWords } from './words.js';

const FORMS = { ...GH, ...CONTAINERS, ...CLUSTERS, ...CLOUDS };

/** Whether a call of `outside` only reads, in a way that nothing inside the sandbox can steer. */
export function isQuiet(argv: readonly string[], facts: OutsideFacts): boolean {
  if (facts.explicit) return false;
  if (argv[0] === 'git')
    return (
      facts.transfer?.known === true &&
      !facts.files?.length &&
      !facts.transfer.updates?.length &&
      /^(fetch|ls-remote)$/.test(argv[1] ?? '')
    );
  const form = strictForm(FORMS, argv);
  if (!form) return false;
  // Most of gh's words are text for GitHub's API, so its forms check their own.
  if (argv[0] !== 'gh' && !hasPlainWords(argv, form.flags, form.entry.hasText ? [] : form.operands)) return false;
  return form.entry.check?.(form, argv, facts) ?? true;
}
