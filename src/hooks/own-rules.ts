// An agent matches its own rules against the line that it runs, so a wrapped command would get past them.
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import type { ProposedCall, Verdict } from '../core/verdict.js';
import { compilePolicy } from '../policy/compile.js';
import type { Matcher } from '../policy/document.js';
import { loadPolicy, stampOf } from '../policy/load.js';
import { defaultPolicy } from '../policy/location.js';
import { shortHash, workspaceStateOf } from '../sandbox/directories.js';
import { serverUrlIn } from '../store/location.js';
import { ifPresent } from '../util/system-errors.js';
import { refusePlanted } from './planted.js';

/** The rules in an agent's settings that ask about or deny certain commands. */
export interface OwnRules {
  /** `digest` is that of the file's text as the rule was read from it. */
  rules: { name: string; file: string; digest: string | undefined; decision: 'ask' | 'deny'; matcher: Matcher }[];
  /** Each place where one could be, with its stamp from before it was read. */
  stamps: [path: string, stamp: string][];
}

export interface OwnRulesSetting {
  readOwnRules(workspace: string): Promise<OwnRules>;
  store?: string;
  policy?: string;
}

/** To trim also drops a byte order mark. */
export const digestOf = (text: string): string => shortHash(text.trim());

const NO_FILES = { secrets: [], policies: [] };

function cacheFile(agent: string, workspace: string): string {
  const moved = Object.entries(process.env).filter(([name]) => /_(HOME|CONFIG_DIR)$/.test(name));
  return join(workspaceStateOf(workspace), `own-rules-${shortHash(manifest.version, agent, moved)}`);
}

/** The parsers are slow to load, so the rules are kept until one of their files changes. */
async function rulesOf({ readOwnRules }: OwnRulesSetting, file: string, workspace: string): Promise<OwnRules> {
  const kept: OwnRules | undefined = ifPresent(() => JSON.parse(readFileSync(file, 'utf8')));
  if (kept?.stamps.every(([path, stamp]) => stampOf(path) === stamp)) return kept;
  const fresh = await readOwnRules(workspace);
  writeFileSync(`${file}.${process.pid}`, JSON.stringify(fresh), { flush: true });
  renameSync(`${file}.${process.pid}`, file);
  return fresh;
}

/** Each is judged as a deny, which only a sure match gives. An agent does not guess at what a variable holds. */
async function sureMatch(rules: OwnRules['rules'], call: ProposedCall): Promise<Verdict | undefined> {
  if (rules.length === 0) return undefined;
  const denials = rules.map(({ name, matcher }) => ({ name, deny: matcher }));
  const verdict = (await compilePolicy({ tools: {}, rules: denials }, NO_FILES)).judge(call);
  return verdict.decision === 'deny' && rules.some(({ name }) => name === verdict.rule) ? verdict : undefined;
}

/** Whether the policy holds back each of the matched parts too, at the hook or at a door. A server's is not known here. */
async function isCovered({ store, policy }: OwnRulesSetting, call: ProposedCall, { parts = [] }: Verdict) {
  if (serverUrlIn(store)) return false;
  const compiled = await compilePolicy((await loadPolicy(policy ?? defaultPolicy())).policy, NO_FILES);
  const judged = compiled.judge({ ...call, sandbox: { kind: 'confined', by: 'holdpoint' }, foresee: true });
  const held = (judged.parts ?? []).filter(({ decision }) => decision !== 'allow').map(({ start }) => start);
  return parts.every(({ start, decision }) => decision !== 'deny' || held.includes(start));
}

/** The agent's own rule that a command meets, and that nothing would enforce if the command were wrapped. */
export async function ownRuleFor(setting: OwnRulesSetting, agent: string, call: ProposedCall) {
  const cache = cacheFile(agent, call.workspace);
  const own = await rulesOf(setting, cache, call.workspace);
  for (const decision of ['deny', 'ask'] as const) {
    const those = own.rules.filter((rule) => rule.decision === decision);
    const match = await sureMatch(those, call);
    const rule = match && those.find(({ name }) => name === match.rule);
    if (!rule || (decision === 'ask' && (await isCovered(setting, call, match)))) continue;
    // An ask leaves the command unconfined.
    if (decision === 'ask') {
      await refusePlanted(rule.file, (content) => digestOf(String(content ?? '')) === rule.digest).catch((error) => {
        rmSync(cache, { force: true });
        throw error;
      });
    }
    return { decision, name: rule.name };
  }
  return undefined;
}
