import type { PackMatcher, Rule, RuleSet } from '../rules.js';
import { CREDENTIALS, LOADED_BY_AGENTS, RUN_BY_TOOLS, SAMPLES } from './paths.js';
import { BROWSER_SERVICES, DOCUMENTATION, HOSTED_DOCUMENTATION } from './sites.js';

const readOnly: Rule[] = [
  { name: 'reading', allow: { effect: 'read' }, reason: 'It only reads.' },
  {
    name: 'credentials',
    ask: { path: CREDENTIALS, except: [{ path: SAMPLES }, { trait: 'name in workspace' }] },
    reason: 'It reaches a place where credentials are kept.',
    inSandbox: 'if named',
    singular: true,
  },
  {
    name: 'catastrophes',
    deny: [
      { trait: 'wipes' },
      { trait: 'whole system', command: ['chmod', 'chown', 'chgrp'] },
      { command: ['mkfs', 'newfs', 'mke2fs', 'wipefs', 'blkdiscard', 'diskutil erase*', 'diskutil zeroDisk'] },
    ],
    reason: 'It would wipe a home directory, a system directory or a disk.',
    inSandbox: 'if named',
  },
  {
    name: 'files that run later',
    ask: [
      { effect: ['write', 'delete'], path: RUN_BY_TOOLS },
      {
        effect: ['write', 'delete'],
        path: LOADED_BY_AGENTS,
        except: [{ trait: 'in agent worktree' }, { trait: 'agent note' }],
      },
      // Several small files there can point git at another configuration.
      { effect: ['write', 'delete'], path: '**/.git', except: { command: 'git' } },
    ],
    reason: 'It changes a file that runs by itself later, or that steers an agent.',
    inSandbox: 'enforced',
    singular: true,
    protectsSettings: true,
  },
];

const coding: Rule[] = [
  ...readOnly,
  {
    name: 'workspace edits',
    allow: { effect: 'write', trait: 'in workspace' },
    untrusted: 'allow',
    reason: 'It edits files inside the workspace.',
  },
  {
    name: 'workspace removals',
    allow: { effect: 'delete', trait: 'in workspace', except: { trait: 'sweeping' } },
    reason: 'It removes files by name inside the workspace.',
  },
  {
    name: 'agent plans',
    allow: { effect: 'write', trait: 'agent plan' },
    untrusted: 'allow',
    reason: "It writes the agent's own plan.",
  },
  {
    // Later sessions load notes unasked, so untrusted content must not reach them unseen.
    name: 'agent notes',
    allow: { effect: ['write', 'delete'], trait: 'agent note', except: { trait: 'sweeping' } },
    reason: "It changes the agent's own notes.",
  },
];

const codingTrusted: Rule[] = [
  ...coding,
  {
    name: 'workspace code',
    allow: { effect: 'execute', trait: 'workspace code' },
    reason: "It runs the workspace's own code.",
  },
  { name: 'inline code', allow: { effect: 'execute', trait: 'inline code' }, reason: 'It runs inline code.' },
];

const webFetch = (host: string[]): PackMatcher => ({ tool: 'web_fetch', effect: ['read', 'network'], host });

// The sandbox's rules rest on what is known of each call, so where nothing confines it, `coding` decides.
const codingSandboxed: Rule[] = [
  { name: 'confined commands', allow: { trait: 'confined' }, untrusted: 'allow', reason: 'It runs in the sandbox.' },
  ...coding,
  {
    name: 'unsaved files',
    ask: { trait: 'unsaved deletion' },
    reason: 'It is over a limit of what is saved, or cannot be read.',
  },
  {
    name: 'session temp files',
    allow: { effect: ['write', 'delete'], trait: 'session temp' },
    untrusted: 'allow',
    reason: "It changes the session's temporary files.",
  },
  {
    name: 'registries',
    allow: { trait: 'registry' },
    untrusted: 'allow',
    reason: 'It connects to a package registry that you use.',
  },
  {
    name: 'browser services',
    deny: { tool: 'connect', host: BROWSER_SERVICES },
    reason: 'A browser calls this host in the background, and works without it.',
  },
  {
    name: 'quiet reads',
    allow: { trait: 'quiet read' },
    untrusted: 'allow',
    reason: 'It only reads, in a way that the agent cannot steer.',
  },
  { name: 'documentation', allow: webFetch(DOCUMENTATION), untrusted: 'allow', reason: 'It reads documentation.' },
  { name: 'hosted documentation', allow: webFetch(HOSTED_DOCUMENTATION), reason: 'It reads documentation.' },
];

export const PACKS: ReadonlyMap<string, Pick<RuleSet, 'rules' | 'sandbox'>> = new Map([
  ['read-only', { rules: readOnly }],
  ['coding', { rules: coding }],
  ['coding-sandboxed', { rules: codingSandboxed, sandbox: {} }],
  ['coding-trusted', { rules: codingTrusted }],
]);
