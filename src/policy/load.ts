import { existsSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { listOf } from '../config/one-or-more.js';
import { readText } from '../config/read-text.js';
import { suggestion } from '../config/suggest-word.js';
import { HoldpointError, messageOf } from '../core/errors.js';
import { homeDirectory } from '../util/home.js';
import type { PolicyDocument, TestDocument } from './document.js';
import { mergeSandbox } from './doors/settings.js';
import { PACKS } from './packs/index.js';
import type { Parsed } from './parse.js';
import type { ParseCache } from './parse-cache.js';
import type { Rule, RuleSet } from './rules.js';

/** A policy that has been read and found valid. It is plain JSON, and not yet compiled. */
export interface Loaded {
  policy: RuleSet;
  /** The packs that it is or extends. */
  packs: string[];
  /** The tests of the outermost document, each with its `file:line`. */
  tests: (TestDocument & { place: string })[];
  /** What is probably a mistake in it or in what it extends. */
  warnings: string[];
}

/** Each file that a load tried to read, with its stamp from just before. */
export type Stamps = Map<string, string>;

/** Changes whenever the file does. */
export function stampOf(file: string): string {
  try {
    const { ino, size, mtimeNs, ctimeNs } = statSync(file, { bigint: true });
    return `${ino} ${size} ${mtimeNs} ${ctimeNs}`;
  } catch {
    return 'unreadable';
  }
}

const refuse = (message: string) => new HoldpointError('invalid_policy', message);

function merge(base: RuleSet, over: RuleSet): RuleSet {
  const tools = new Map(Object.entries(base.tools));
  for (const [name, facts] of Object.entries(over.tools)) tools.set(name, { ...tools.get(name), ...facts });
  // Two documents may extend the same one, whose rules then arrive twice.
  const rules = new Map([...base.rules, ...over.rules].map((rule) => [JSON.stringify(rule), rule]));
  const sandbox = mergeSandbox(base.sandbox, over.sandbox);
  return {
    ...base,
    ...over,
    ...(sandbox && { sandbox }),
    tools: Object.fromEntries(tools),
    rules: [...rules.values()],
  };
}

interface LoadContext {
  stamps: Stamps;
  /** The files that led here. */
  chain: string[];
  /** Where relative names start. */
  directory: string;
  cache?: ParseCache;
}

async function resolveExtends({ document, locate, warnings = [] }: Parsed, context: LoadContext): Promise<Loaded> {
  const { $schema, extends: bases, disable, tools = {}, rules = [], tests = [], ...settings } = document;
  let inherited: RuleSet = { tools: {}, rules: [] };
  const packs: string[] = [];
  const allWarnings = [...warnings];
  for (const [index, name] of listOf(bases).entries()) {
    const base = await loadNamed(name, context, `${locate(['extends', index])}: `);
    inherited = merge(inherited, base.policy);
    packs.push(...base.packs);
    allWarnings.push(...base.warnings);
  }

  const names = inherited.rules.filter((rule) => !rule.unnamed).map((rule) => rule.name);
  for (const [index, name] of listOf(disable).entries()) {
    if (names.includes(name)) continue;
    const help = name === 'built-in' ? 'The built-in rule cannot be disabled.' : suggestion(name, names);
    throw refuse(`${locate(['disable', index])}: no inherited rule is named "${name}". ${help}`);
  }
  const kept = inherited.rules.filter((rule) => !listOf(disable).includes(rule.name));

  const origin = context.chain.length > 1 ? ` of ${basename(context.chain.at(-1) ?? '')}` : '';
  const own = rules.map((rule, index): Rule => {
    if (rule.name === undefined) return { ...rule, name: `rule ${index + 1}${origin}`, unnamed: true };
    if (!kept.some(({ name }) => name === rule.name)) return { ...rule, name: rule.name };
    const place = locate(['rules', index, 'name']);
    throw refuse(
      `${place}: an inherited rule is already named "${rule.name}". To replace it, list it under "disable".`,
    );
  });
  return {
    policy: merge({ ...inherited, rules: kept }, { ...settings, tools, rules: own }),
    packs,
    warnings: [...new Set(allWarnings)],
    tests: tests.map((test, index) => ({ ...test, place: locate(['tests', index]) })),
  };
}

async function loadNamed(name: string, context: LoadContext, from = ''): Promise<Loaded> {
  const pack = PACKS.get(name);
  if (pack) return { policy: { tools: {}, ...pack }, packs: [name], tests: [], warnings: [] };

  const file = resolve(context.directory, name.replace(/^~(?=\/)/, homeDirectory));
  if (context.chain.includes(file)) throw refuse(`${from}${file} extends itself.`);
  if (!context.stamps.has(file)) context.stamps.set(file, stampOf(file));
  if (!existsSync(file) && !/[./]/.test(name)) {
    throw refuse(`${from}unknown pack "${name}". ${suggestion(name, [...PACKS.keys()])}`);
  }
  let text: string;
  try {
    text = readText(file);
  } catch (error) {
    throw refuse(`${from}${file} cannot be read as a policy: ${messageOf(error)}.`);
  }
  const inside = { ...context, chain: [...context.chain, file], directory: dirname(file) };
  const document = context.cache?.get(file, text);
  // A cached document has no lines, so a mistake in what it inherits is found again from the text.
  const cached = document && (await resolveExtends({ document, locate: () => file }, inside).catch(() => undefined));
  if (cached) return cached;
  const { parseText } = await import('./parse.js');
  const parsed = await parseText(text, file);
  // A warning needs its line, at every load.
  if (!document && !parsed.warnings?.length) context.cache?.set(file, text, parsed.document);
  return resolveExtends(parsed, document ? { ...inside, cache: undefined } : inside);
}

/** Reads a pack, a file or an object, and all that it extends. `stamps` is filled in even if that fails. */
export async function loadPolicy(
  source: string | PolicyDocument,
  stamps: Stamps = new Map(),
  directory = process.cwd(),
  cache?: ParseCache,
): Promise<Loaded> {
  if (typeof source === 'string') return loadNamed(source, { stamps, chain: [], directory, cache });
  const { parseObject } = await import('./parse.js');
  return resolveExtends(await parseObject(source), { stamps, chain: [''], directory });
}
