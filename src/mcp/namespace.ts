import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';

/** Words that start or hold a server, and say nothing of which it is. */
const GENERIC =
  /^(node|npx|npm|pnpm|yarn|bunx?|deno|tsx|uvx?|pipx|python[\d.]*|docker|run|exec|dlx|index|main|dist|build|src|bin|\.*)$/;

function labelOf(word: string): string | undefined {
  const bare = word.replace(/(?<=\w)@[^/]*$|\.\w{1,3}$/, '');
  return bare.split(/[/\\]/).findLast((part) => !GENERIC.test(part));
}

function named(label: string, identity: unknown): string {
  const digest = hash('sha256', JSON.stringify(identity));
  return `${label.replace(/[^\w.-]+/g, '-').slice(0, 40)}-${digest.slice(0, 8)}`;
}

/**
 * A readable name that differs whenever the command does, so that grants never pass from one server to another.
 * Arguments may hold secrets, so they count only through the hash.
 */
export function namespaceOfCommand(command: readonly string[]): string {
  const isRunner = (word: string) => GENERIC.test(word.split(/[/\\]/).at(-1) ?? '');
  const server = command.find((word) => !isRunner(word) && !word.startsWith('-') && !word.includes('='));
  const identity = command.map((word) => (existsSync(word) ? resolve(word) : word));
  return named(labelOf(server ?? '') ?? 'mcp', identity);
}

export function namespaceOfUrl(url: URL): string {
  return named(url.hostname, url.href);
}
