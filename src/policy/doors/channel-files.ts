import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { configDirectory } from '../../config/directories.js';

function textOf(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

/**
 * The channels file that this process was given, and the files from which that takes its secrets. A server may have
 * others than the agent that shares its machine.
 */
export function channelFiles(): string[] {
  const { env } = process;
  const given = env.HOLDPOINT_CHANNELS;
  const variables = Object.keys(env).filter((name) => /^\w+_FILE$/.test(name));
  const text = variables.length > 0 ? textOf(given || join(configDirectory(), 'channels.yaml')) : '';
  const used = variables.filter((name) => new RegExp(`\\$\\{?${name.slice(0, -'_FILE'.length)}\\b`).test(text));
  return [given, ...used.map((name) => env[name])].flatMap((file) => (file ? resolve(file) : []));
}
