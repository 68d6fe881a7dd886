import { type Command, InvalidArgumentError } from 'commander';
import { parseDuration } from '../core/duration.js';

/** Accepted by every command, before or after its name. */
export interface SharedOptions {
  store?: string;
  policy?: string;
  namespace?: string;
  json?: boolean;
  as?: string;
}

export function addSharedOptions(program: Command): void {
  program
    .option(
      '--store <path|url>',
      'where the queue is kept (default: $HOLDPOINT_STORE, else a file in your state directory)',
      nonEmpty,
    )
    .option(
      '--policy <file|pack>',
      'the rules (default: $HOLDPOINT_POLICY, else policy.yaml in your config directory, else read-only)',
      nonEmpty,
    )
    .option('--namespace <name>', 'see only this application or server', nonEmpty)
    .option('--as <name>', 'answer under this name (default: the OS user)', nonEmpty)
    .option('--json', 'print data as JSON');
}

/** A command's own options, with the shared ones. */
export function optionsOf<Own = unknown>(command: Command): SharedOptions & Own {
  return command.optsWithGlobals() as SharedOptions & Own;
}

/** An unset shell variable must not quietly mean the default. */
export function nonEmpty(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It cannot be empty.');
  return text;
}

export function duration(text: string): number {
  const milliseconds = parseDuration(text);
  if (milliseconds === undefined) throw new InvalidArgumentError('Give a duration such as 50s, 4h or 7d.');
  return milliseconds;
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

export function portNumber(text: string): number {
  if (wholeNumber(text) > 65_535) throw new InvalidArgumentError('Give a port, from 0 to 65535.');
  return Number(text);
}
