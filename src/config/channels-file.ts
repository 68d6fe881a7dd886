// What the channels file names, found by a search of its text: to parse it would slow the start of every command.
import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ifPresent } from '../util/system-errors.js';
import { configDirectory } from './directories.js';
import { MAX_FILE_BYTES } from './read-text.js';

/** A channel may name its person by one of these, which are no secret and which programs need. */
const ORDINARY = /^(USER|LOGNAME|HOME|PATH)$/;

export const usualChannelsFile = (): string => join(configDirectory(), 'channels.yaml');

export const channelsFile = (): string => process.env.HOLDPOINT_CHANNELS || usualChannelsFile();

/** Without its comments. Whoever loads the channels says what is wrong with a file that is out of reach. */
export function channelsText(): string {
  const file = channelsFile();
  const stats = ifPresent(() => statSync(file, { throwIfNoEntry: false }));
  // A read of a named pipe would wait, and take what was meant for the channels.
  if (!stats?.isFile()) return '';
  if (stats.size > MAX_FILE_BYTES) throw new Error(`${file} is larger than the limit of 1 MiB.`);
  return (ifPresent(() => readFileSync(file, 'utf8')) ?? '').replace(/(^|\s)#[^'"\n]*$/gm, '');
}

/** The variables from which the channels take their values. Whoever reads or sets one may be able to answer a request. */
export function channelVariables(): string[] {
  return (channelsText().match(/(?<=\$\{?)[A-Za-z_]\w*/g) ?? []).filter((name) => !ORDINARY.test(name));
}

/** The files that these variables name, by their absolute paths. */
export const filesNamedBy = (variables: string[]): string[] =>
  variables.flatMap((name) => process.env[name] || []).map((file) => resolve(file));

/** The channels file that this process was given, and the files from which that takes its secrets. */
export const channelFiles = (): string[] =>
  filesNamedBy(['HOLDPOINT_CHANNELS', ...channelVariables().map((name) => `${name}_FILE`)]);
