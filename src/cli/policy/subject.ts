import { resolve } from 'node:path';
import type { Policy, ProposedCall, ToolFacts } from '../../core/verdict.js';
import { CANONICAL } from '../../file-tools/canonical.js';
import { NAMESPACE } from '../../hooks/limits.js';
import { compilePolicy } from '../../policy/compile.js';
import type { TestDocument } from '../../policy/document.js';
import { foreseenFacts } from '../../policy/doors/steps.js';
import { type Loaded, loadPolicy, type Stamps } from '../../policy/load.js';
import { defaultPolicy } from '../../policy/location.js';
import type { Rule } from '../../policy/rules.js';
import { unapprovableRules } from '../../policy/unapprovable.js';
import { defaultLocation } from '../../store/location.js';
import type { SharedOptions } from '../options.js';
import { printError } from '../output.js';

export interface PolicyOptions extends SharedOptions {
  cwd?: string;
  /** Judge calls as they would come from an agent whose commands are confined. */
  sandboxed?: boolean;
}

/** The policy that a command is about. */
export interface Subject extends Pick<Loaded, 'tests' | 'packs'> {
  name: string;
  policy: Policy;
  withRule(rule: Rule): Promise<Policy>;
}

/** Loads the policy as a gate would, without opening the store that it protects. */
export async function loadSubject(options: SharedOptions): Promise<Subject> {
  const { policy: name = defaultPolicy(), store = defaultLocation() } = options;
  const stamps: Stamps = new Map();
  const { policy, tests, packs, warnings } = await loadPolicy(name, stamps);
  for (const warning of [...warnings, ...unapprovableRules(policy)]) printError(warning);
  const files = { secrets: /^(:memory:|\w+:\/\/)/.test(store) ? [] : [store], policies: [...stamps.keys()] };
  return {
    name,
    tests,
    packs,
    policy: await compilePolicy(policy, files),
    withRule: (rule) => compilePolicy({ ...policy, rules: [...policy.rules, rule] }, files),
  };
}

export type WrittenCall = Omit<TestDocument, 'expect'>;

/** What a hook would declare, if the call is meant as a coding agent's. Any other application may have its own `read`. */
function hookFactsOf(tool: string, namespace: string | undefined, packs: string[]): ToolFacts {
  const isFromHook =
    namespace === undefined ? packs.some((pack) => pack.startsWith('coding')) : namespace === NAMESPACE;
  return isFromHook && Object.hasOwn(CANONICAL, tool) ? CANONICAL[tool as keyof typeof CANONICAL].facts : {};
}

export function proposedCallOf(call: WrittenCall, options: PolicyOptions, packs: string[] = []): ProposedCall {
  const { tool, args = {}, cwd, agent, owner, tenant, context } = call;
  const namespace = call.namespace ?? options.namespace ?? 'default';
  const declared = call.declared ?? hookFactsOf(tool, call.namespace ?? options.namespace, packs);
  const workspace = resolve(options.cwd ?? '.');
  const door = foreseenFacts(tool, args);
  return {
    namespace,
    tool,
    args,
    declared,
    cwd,
    agent,
    owner,
    tenant,
    context,
    workspace,
    sandbox: door ?? (options.sandboxed ? { kind: 'confined', by: 'holdpoint' } : undefined),
    foresee: options.sandboxed,
  };
}
