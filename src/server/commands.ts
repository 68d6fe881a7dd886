import { z } from 'zod';
import type { CommandName, Input } from '../core/commands.js';
import { DAY } from '../core/duration.js';
import { MAX_JSON_BYTES } from '../core/json.js';
import { checkedSummary, MAX_NOTE_LENGTH } from '../core/summary.js';
import type { Role } from '../core/token.js';
import { COVERAGES, EFFECTS, RISKS, SCOPES } from '../core/verdict.js';
import { duration, feedback, id, json, name, namespace, prose, seq } from './fields.js';
import { held, progress, stopped, submitted, takenSession, turnInfo } from './replies.js';
import { AGENTS, REVIEWERS } from './roles.js';
import { sandboxFacts } from './sandbox-facts.js';

/** Who may send a command or ask a question, and what it must look like. */
export interface Access<Shape> {
  summary: string;
  roles: readonly Role[];
  /** It must name even the optional fields, or a remote gate would be refused what a local one is not. */
  input: z.ZodType<Shape> & (Shape extends object ? { shape: Record<keyof Shape, unknown> } : unknown);
  returns?: z.ZodType;
  /** The largest body, in bytes, where that is more than usual. */
  maxBytes?: number;
  /** It is a person's answer, so its reply is an `AnswerResult`. */
  answers?: boolean;
}

const MIB = 1024 * 1024;
const ONE_VALUE = MAX_JSON_BYTES + MIB;
const flag = z.boolean().optional();
const names = z.array(name).max(1000);
const path = z
  .string()
  .min(1)
  .max(4096)
  .regex(/^[^\0]*$/, 'cannot hold NUL')
  .refine((text) => text.isWellFormed(), 'must be well-formed Unicode');
const effectKey = z.string().min(1).optional();
const leaseMs = z.int().min(1).max(DAY);
const error = z.strictObject({ name: prose, message: prose });

const runner = z.strictObject({
  holder: name.describe('Random, and new for each attempt. The call is yours to run only if its lease names this.'),
  leaseMs,
  handOff: flag,
});

const world = z.union([
  z.strictObject({ hash: z.string().regex(/^[0-9a-f]{64}$/, 'must be a SHA-256 in lower-case hex') }),
  z.strictObject({ unavailable: prose }),
]);

const summaryField = z.strictObject({
  label: z.string(),
  value: z.union([z.string(), z.number(), z.boolean()]),
  href: z.string().optional(),
});
const summary = z.union([
  z.strictObject({ title: z.string(), fields: z.array(summaryField).optional() }).transform(checkedSummary),
  z.strictObject({ unavailable: prose }),
  z.literal('unread'),
]);

const facts = z.strictObject({
  effects: z.array(z.enum(EFFECTS)).max(100).optional(),
  risk: z.enum(RISKS).optional(),
  output: z.enum(['trusted', 'untrusted']).optional(),
  paths: names.optional(),
  access: z.record(name, z.enum(['read', 'write', 'delete'])).optional(),
  recursive: flag,
  shell: name.optional(),
  ignore: names.optional(),
});

const result = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('returned'),
    value: json.optional(),
    unstored: prose.optional(),
    reference: name.optional(),
  }),
  z.strictObject({ kind: z.enum(['threw', 'not_executed', 'uncertain']), error }),
  z.strictObject({ kind: z.literal('abandoned'), cause: z.enum(['aborted', 'interrupted', 'stopped', 'superseded']) }),
]);

export const approval = {
  scope: z.enum(SCOPES).optional(),
  covers: z.enum(COVERAGES).optional(),
  expires: duration.optional(),
  args: json.optional(),
  digest: id.optional(),
  note: feedback
    .max(MAX_NOTE_LENGTH)
    .transform((text) => text.toWellFormed() || undefined)
    .optional(),
};

export const denial = { feedback: feedback.optional(), digest: id.optional(), revise: flag };

/** Every command, so that a new one does not compile until someone has decided who may send it. */
export const COMMANDS: { [Name in CommandName]: Access<Input<Name>> | 'never over HTTP' } = {
  beginTurn: {
    summary: 'Begin a turn, which ends the one before it',
    returns: turnInfo,
    roles: AGENTS,
    input: z.strictObject({
      namespace,
      session: name,
      owner: name.optional(),
      tenant: name.optional(),
      forkOf: name.optional(),
      messageId: name.optional(),
      keepLive: flag,
      keepStopped: flag,
      workspace: path.optional(),
    }),
  },
  stop: {
    summary: "End a session's turn and cancel its requests",
    returns: stopped,
    roles: [...AGENTS, ...REVIEWERS],
    input: z.strictObject({
      session: name,
      namespace: name.optional(),
      request: id.optional().describe('Only the session that this call belongs to.'),
      turn: id.optional(),
      turnOnly: flag,
    }),
  },
  mark: {
    summary: 'Record that a session has seen untrusted content',
    roles: AGENTS,
    input: z.strictObject({ turn: id, source: prose }),
  },
  step: {
    summary: 'Count a model step',
    returns: turnInfo,
    roles: AGENTS,
    input: z.strictObject({ turn: id, key: z.string().optional() }),
  },
  submit: {
    summary: 'Make a call: it is turned away, started, or put to a person',
    returns: submitted,
    roles: AGENTS,
    maxBytes: 3 * ONE_VALUE,
    input: z.strictObject({
      namespace,
      tool: name,
      toolVersion: name.optional(),
      declared: facts.default({}),
      args: json,
      workspace: path,
      cwd: path.optional(),
      sandbox: sandboxFacts.optional(),
      turn: id.optional(),
      callId: name.optional(),
      step: name.optional(),
      agent: name.optional(),
      host: name.optional(),
      context: json.optional(),
      effectKey,
      runner: runner.optional(),
      invalid: prose.optional(),
      aborted: flag,
      unattended: flag,
      continues: flag,
      joins: flag,
      perAgent: flag,
      otherNames: z.array(name).max(16).optional(),
      hostAsks: flag,
      editable: z.boolean().default(false),
      world: z.union([world, z.literal('unread')]).optional(),
      previews: z
        .array(z.strictObject({ path: z.string().max(4096), diff: z.string().max(MAX_JSON_BYTES) }))
        .max(1000)
        .optional(),
      notes: z.array(prose).max(100).optional(),
      summary: summary.optional(),
      explanation: prose.optional(),
    }),
  },
  claim: {
    summary: 'Spend an approval',
    returns: progress,
    roles: AGENTS,
    input: z.strictObject({
      id,
      digest: id,
      runner,
      hostCallId: name.optional(),
      agent: name.optional(),
      effectKey,
      world: world.optional(),
      invalid: prose.optional(),
    }),
  },
  renew: {
    summary: 'Extend the lease on a running call',
    returns: progress,
    roles: AGENTS,
    input: runner.extend({ id }),
  },
  finish: {
    summary: 'Report how a call ended',
    returns: progress,
    roles: AGENTS,
    maxBytes: ONE_VALUE,
    input: z.strictObject({ id, holder: name, result }),
  },
  report: {
    summary: 'Report on a call that was handed to its host',
    roles: AGENTS,
    maxBytes: ONE_VALUE,
    input: z.strictObject({
      namespace,
      session: name,
      hostCallId: name.optional(),
      tool: name,
      args: json,
      cwd: path.optional(),
      error: error.optional(),
    }),
  },
  cancel: {
    summary: 'Withdraw a request',
    returns: progress,
    roles: AGENTS,
    input: z.strictObject({
      id,
      cause: z.enum(['superseded', 'aborted', 'interrupted', 'undeliverable', 'replaced']),
      detail: prose.optional(),
    }),
  },
  approve: {
    summary: 'Say yes',
    roles: REVIEWERS,
    answers: true,
    maxBytes: ONE_VALUE,
    input: z.strictObject({ id, ...approval }),
  },
  deny: { summary: 'Say no', roles: REVIEWERS, answers: true, input: z.strictObject({ id, ...denial }) },
  resolve: {
    summary: 'Say whether an unknown call ran',
    roles: REVIEWERS,
    answers: true,
    input: z.strictObject({ id, ran: z.boolean() }),
  },
  reconcile: {
    summary: 'Report what the outside system says of one of your unknown calls',
    returns: progress,
    roles: AGENTS,
    input: z.strictObject({ id, seq: seq.describe("The call's `seq` when you asked."), ran: z.boolean() }),
  },
  advise: 'never over HTTP',
  revoke: { summary: 'End a grant', roles: REVIEWERS, answers: true, input: z.strictObject({ id }) },
  pinTools: {
    summary: "Compare a server's tools with their pins, and pin those that are new",
    roles: AGENTS,
    maxBytes: ONE_VALUE,
    input: z.strictObject({
      namespace,
      tools: z.array(z.strictObject({ tool: name, version: name, parts: z.record(name, z.string()) })).max(10_000),
    }),
  },
  acceptChange: {
    summary: "Accept a change to a tool's definition",
    roles: REVIEWERS,
    answers: true,
    input: z.strictObject({ id }),
  },
  takeSession: {
    summary: 'Lease a ready session. The reply is null if another handler was first',
    returns: takenSession.nullable(),
    roles: AGENTS,
    input: z.strictObject({ id, holder: name, leaseMs, tries: z.int().min(1) }),
  },
  renewSession: {
    summary: 'Extend the lease on a session',
    returns: held,
    roles: AGENTS,
    input: z.strictObject({ id, holder: name, leaseMs }),
  },
  releaseSession: {
    summary: 'End the lease on a session: its news is finished with, unless there is an error',
    returns: held,
    roles: AGENTS,
    input: z.strictObject({ id, holder: name, error: prose.optional() }),
  },
  retrySession: {
    summary: 'Have a stuck session tried again',
    roles: REVIEWERS,
    answers: true,
    input: z.strictObject({ id }),
  },
  sweep: 'never over HTTP',
};
