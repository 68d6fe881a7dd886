import { existsSync } from 'node:fs';
import { messageOf } from '../../core/errors.js';
import type { HostName } from '../../hooks/hosts/index.js';
import { userPolicyFile } from '../../policy/location.js';
import { type Agent, agents, filesOf, isUsed, targetOf } from './agents.js';
import { keepingBom, readText, withoutBom, writeText } from './files.js';
import { gatedTwice } from './gated-twice.js';
import { mcpClients, mcpFile } from './mcp-file.js';
import { dropReceipt, keepReceipt, restored } from './receipts.js';
import type { HookOptions, Target } from './target.js';

export interface Wishes extends HookOptions {
  /** Empty: every agent and MCP client that is found. */
  names: HostName[];
  project?: boolean;
  undo?: boolean;
  namespace?: string;
  /** A policy was named, so none need be written. */
  hasPolicy: boolean;
}

/** In each text, `undefined` is a file that does not exist. */
export interface Change {
  file: string;
  title: string;
  before: string | undefined;
  after: string | undefined;
  /** The file without Holdpoint. */
  original: string | undefined;
}

export interface Plan {
  changes: Change[];
  /** Why files were left alone. */
  problems: string[];
  notes: string[];
  /** Whether there was anything to set up. */
  found: boolean;
}

const STARTER = `# What your agents may do without asking. Try a change with: holdpoint check
# "coding" lets them read, and edit inside the project. The rest asks.
# "coding-trusted" also lets them run the project's code, which can do anything.
extends: [coding]

# rules:
#   - allow: { command: npm test }
#   - deny: { command: git push --force }
#     reason: Open a pull request instead.
`;

function starterPolicy(): Target {
  return {
    file: userPolicyFile(),
    title: 'Your policy',
    // Once it has been edited it is the user's.
    holds: (text) => text === STARTER,
    isCurrent: () => true,
    add: () => STARTER,
    strip: () => undefined,
  };
}

function withoutHoldpoint(target: Target, text: string | undefined): string | undefined {
  if (text === undefined || !target.holds(withoutBom(text))) return text;
  const exact = restored(target.file, text);
  if (exact) return exact.text;
  const stripped = target.strip(withoutBom(text));
  return stripped === undefined ? undefined : keepingBom(text, () => stripped);
}

function changeOf(target: Target, wanted: boolean): Change | undefined {
  const before = readText(target.file);
  if (wanted && before !== undefined && target.isCurrent(withoutBom(before))) return undefined;
  const original = withoutHoldpoint(target, before);
  const after = wanted ? keepingBom(original ?? '', target.add) : original;
  if (wanted && !target.isCurrent(withoutBom(after ?? ''))) throw new Error('Holdpoint cannot be added to it safely');
  return after === before ? undefined : { file: target.file, title: target.title, before, after, original };
}

export function planFor(wishes: Wishes): Plan {
  const { names, project, undo, namespace } = wishes;
  const plan: Plan = { changes: [], problems: [], notes: [], found: false };

  /** Says whether the file will end as it is wanted. */
  function want(target: Target, wanted: boolean): boolean {
    try {
      const change = changeOf(target, wanted);
      if (change) plan.changes.push(change);
      return true;
    } catch (error) {
      plan.problems.push(`${target.file} was left alone: ${messageOf(error)}.`);
      return false;
    }
  }

  function isIn(target: Target): boolean {
    try {
      return target.holds(withoutBom(readText(target.file) ?? ''));
    } catch {
      return false;
    }
  }

  function setUp(agent: Agent): void {
    const options = { ...wishes, shared: [...wishes.shared, ...(namespace ? ['--namespace', namespace] : [])] };
    const at = (file: string) => targetOf(agent, file, options);
    const inScope = filesOf(agent).filter((file) => !project || file !== agent.userFile);
    if (undo) {
      for (const file of inScope) want(at(file), false);
      return;
    }
    if (names.length === 0 && !isUsed(agent)) return;
    plan.found = true;
    plan.notes.push(...gatedTwice(agent));
    const main = at(project ? agent.projectFile : agent.userFile);
    // Two hooks would each claim the same call, and only one can have it.
    if (main.file !== agent.userFile && isIn(at(agent.userFile))) {
      plan.notes.push(`${main.title} is already set up for every project, in ${agent.userFile}.`);
    } else if (want(main, true)) {
      for (const file of inScope) if (file !== main.file && isIn(at(file))) want(at(file), false);
      if (agent.nextStep && plan.changes.some(({ file }) => file === main.file)) plan.notes.push(agent.nextStep);
    }
  }

  for (const agent of agents()) if (names.length === 0 || names.includes(agent.name)) setUp(agent);
  for (const client of names.length === 0 ? mcpClients() : []) {
    if (!existsSync(client.file) || (project && !client.inProject)) continue;
    plan.found = true;
    want(mcpFile(client, wishes.shared), !undo);
  }
  const everything = names.length === 0 && !project;
  if (undo ? everything : plan.found && !wishes.hasPolicy) want(starterPolicy(), !undo);
  return plan;
}

export function apply({ file, before, after, original }: Change): void {
  if (readText(file) !== before) throw new Error('it changed after the difference was shown');
  if (after !== undefined && after !== original) keepReceipt(file, original, after);
  writeText(file, after);
  if (after === original) dropReceipt(file);
}
