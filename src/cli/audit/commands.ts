import type { Command } from 'commander';
import { nonEmpty, optionsOf, wholeNumber } from '../options.js';
import { listEntries } from './list.js';
import { verify } from './verify.js';

export function addAuditCommands(program: Command): void {
  const audit = program.command('audit').description('read and check the ledger');

  audit
    .command('list')
    .description("print the ledger's entries, oldest first")
    .option('--after <number>', 'start after this entry', wholeNumber)
    .option('--limit <count>', 'print at most this many: the latest, or with --after the next', wholeNumber)
    .option('--session <name>', 'only this session', nonEmpty)
    .option('--call <id>', 'only this call', nonEmpty)
    .action((_, command) => listEntries(optionsOf(command)));

  audit
    .command('verify')
    .description('name each entry that was edited, removed, inserted or moved')
    .action((_, command) => verify(optionsOf(command)));
}
