// Files stand in for your database.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ModelMessage } from 'ai';

const directory = process.env.CHAT_DATA ?? join(import.meta.dirname, '.data');
mkdirSync(directory, { recursive: true });

export const dataFile = (name: string) => join(directory, name);

const HISTORY = dataFile('history.json');

export function loadHistory(): ModelMessage[] {
  return existsSync(HISTORY) ? JSON.parse(readFileSync(HISTORY, 'utf8')) : [];
}

export function saveHistory(messages: ModelMessage[]): void {
  writeFileSync(`${HISTORY}.new`, JSON.stringify(messages, null, 2));
  renameSync(`${HISTORY}.new`, HISTORY);
}
