import type { Json } from './json.js';
import type { Need } from './needs.js';
import type { SandboxFacts, SandboxSettings } from './sandbox.js';

export const EFFECTS = ['read', 'write', 'delete', 'execute', 'network', 'send', 'spend', 'admin'] as const;
export type Effect = (typeof EFFECTS)[number];

export const RISKS = ['low', 'medium', 'high', 'critical'] as const;
export type Risk = (typeof RISKS)[number];

export const SCOPES = ['once', 'turn', 'session', 'always'] as const;
export type Scope = (typeof SCOPES)[number];

export const COVERAGES = ['exact', 'similar', 'tool', 'untrusted'] as const;
export type Coverage = (typeof COVERAGES)[number];

/** What is known about a tool, from its code, its MCP annotations or the policy. */
export interface ToolFacts {
  /** A tool with none is never taken for a read. */
  effects?: readonly Effect[];
  risk?: Risk;
  /** `untrusted`: its result may carry a stranger's instructions, so it marks the session. */
  output?: 'trusted' | 'untrusted';
  /** The arguments that hold a path or a list of paths. */
  paths?: readonly string[];
  /** What is done to the paths in an argument, where that is less than all the tool's effects. */
  access?: Readonly<Record<string, 'read' | 'write' | 'delete'>>;
  /** It reads everything under a directory that it is given, as a search does. */
  recursive?: boolean;
  /** The argument that holds a shell command. */
  shell?: string;
  /** Arguments that do not make it another call, such as a description. */
  ignore?: readonly string[];
}

/** A call, as a policy sees it. */
export interface ProposedCall {
  namespace: string;
  tool: string;
  args: Json;
  /** What the tool says of itself. The policy's own `tools` override it. */
  declared: ToolFacts;
  workspace: string;
  /** Where relative paths start. Default: the workspace. */
  cwd?: string;
  agent?: string;
  context?: Json;
  owner?: string;
  tenant?: string;
  sandbox?: SandboxFacts;
  /** For `holdpoint check`: also judge what a confined command's visible parts will ask of the doors. */
  foresee?: boolean;
}

/** Who may answer a request, how, and for how long. */
export interface Terms {
  /** Names, or `group:NAME`. Absent: the session's owner, else any reviewer. */
  approvers?: string[];
  quorum: number;
  /** Each must be met, by different people. `approvers` is then all who are named in them, and `quorum` their sum. */
  needs?: Need[];
  excludeOwner: boolean;
  /** Always includes `once`. */
  scopes: Scope[];
  /** Milliseconds allowed for the answer, and then again for its use. */
  expires: number;
  binds: 'turn' | 'session';
  /** Further approvers, who may answer once the request has waited `after` milliseconds. */
  escalation?: { after: number; approvers: string[] };
  /** Whether a model reviewer's allow counts as an approval. */
  modelMayAllow?: boolean;
}

/** A budget that an allow rule spends. Past it, the call is asked about. */
export interface Limit {
  /** Names the budget. It stays the same when the policy is edited elsewhere. */
  key: string;
  rule: string;
  /** What this call would spend: 1 for a count. */
  amount: number;
  max: number;
  /** The sliding window, in milliseconds. */
  per: number;
  byOwner: boolean;
}

/** One thing that a `similar` grant can cover, such as `git commit` or writing in one directory. */
export interface Likeness {
  key: string;
  /** Completes "Allow …": `any "git commit" command`. */
  label: string;
}

/** A stretch of a shell command, in UTF-16 offsets, and what the policy made of it. */
export interface JudgedPart {
  start: number;
  end: number;
  decision: Decision;
  reason: string;
}

export const DECISIONS = ['allow', 'ask', 'deny'] as const;
export type Decision = (typeof DECISIONS)[number];

/** What the policy says of a call. It knows nothing of sessions, grants or budgets already spent. */
export interface Verdict {
  decision: Decision;
  /** The deciding rule's name. Absent when the default decided. */
  rule?: string;
  /** The names of all the rules that ask, if there are several. */
  rules?: string[];
  /** A sentence for the reviewer and the model. */
  reason: string;
  /** What it would do beyond this machine's files, and whether that can be taken back. An ask's reason begins with it. */
  consequence?: string;
  /** All that the call does: for a shell command, the effects of its parts. Empty when unknown. */
  effects: Effect[];
  risk: Risk;
  untrustedOutput: boolean;
  /** The argument that holds a shell command, if one does. */
  shell?: string;
  parts?: JudgedPart[];
  /** Present on every verdict, because an allowed call is still asked about past a limit or after untrusted content. */
  terms: Terms;
  /** A `similar` grant must cover each of these. Absent when some part that asks has no safe likeness. */
  similar?: Likeness[];
  /** The protected places that it reaches. No grant covers one that it was not made for. */
  places?: Likeness[];
  limits: Limit[];
  /**
   * Set unless the call only reads, or is allowed by rules with `untrusted: allow`.
   * `similar` is then the list to use in a marked session: it also names the parts that only the mark holds back.
   */
  whenMarked?: { similar?: Likeness[] };
  /** `mode: observe`: the decision is recorded and not enforced. Never set on a built-in deny. */
  observed: boolean;
}

export interface Policy {
  /** Identifies these rules in the ledger. */
  readonly hash: string;
  readonly mode: 'enforce' | 'observe';
  readonly sandbox: SandboxSettings;
  /** Who may stop a session, besides its owner. Absent: any reviewer. */
  readonly stoppers?: string[];
  /** How long the store keeps what is over, in milliseconds. Absent: for ever. */
  readonly retention?: number;
  /** What it was compiled from, as JSON. The store keeps this under the hash. */
  readonly source?: object;
  /** The tool's declared facts, overridden by the policy's. */
  factsOf(tool: Pick<ProposedCall, 'namespace' | 'tool' | 'declared'>): ToolFacts & { title?: string };
  /** Never throws: a failure is an `ask` whose terms offer only `once`. */
  judge(attempt: ProposedCall): Verdict;
}

export function onlyReads(effects: readonly Effect[]): boolean {
  return effects.length > 0 && effects.every((effect) => effect === 'read');
}
