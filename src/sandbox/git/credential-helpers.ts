import { isAbsolute } from 'node:path';
import { withSettings } from './run.js';

/** A setting such as `credential.helper`, with one of its values. */
export type Helper = [key: string, value: string];

const isStore = (value: string): boolean => /^store(\s|$)|\bcredential-store\b/.test(value);

function onlyAsked(value: string): string {
  const command = value.startsWith('!') ? value.slice(1) : isAbsolute(value) ? value : `git credential-${value}`;
  return `!f() { test "$1" != get || ${command} get; }; f`;
}

/**
 * Adds the settings that keep git's `store` helper from writing. It would copy every password to a new file at each
 * transfer, and a running command can read a new file. The empty value clears the list, so that it can be given again.
 */
export function withoutStoring(helpers: Helper[], env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  if (!helpers.some(([, value]) => isStore(value))) return env;
  const settings = helpers.map(([key, value]) => `${key}=${isStore(value) ? onlyAsked(value) : value}`);
  return withSettings(env, ['credential.helper=', ...settings]);
}
