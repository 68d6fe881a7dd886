/** Whose records these are. */
export interface Belonging {
  namespace: string;
  tenant?: string;
  owner?: string;
  /** The agent credential that made them, behind a server. */
  principal?: string;
}

export type ActorKind = 'person' | 'agent' | 'model' | 'system';

/** Who sends a command, and how that is known. */
export interface Actor {
  name: string;
  kind: ActorKind;
  /** How the actor was authenticated: `library`, `os-user`, `token`, `slack`, … */
  auth: string;
  groups?: string[];
  /** What the actor is confined to. Anything else does not exist for it. */
  bound?: Partial<Belonging>;
}

export const SYSTEM: Actor = { name: 'holdpoint', kind: 'system', auth: 'none' };

const BOUNDS = ['namespace', 'tenant', 'owner', 'principal'] as const;

export function sees({ bound }: Actor, record: Partial<Belonging>): boolean {
  return !bound || BOUNDS.every((field) => bound[field] === undefined || bound[field] === record[field]);
}

export function belongingOf({ namespace, tenant, owner, principal }: Belonging): Belonging {
  return { namespace, tenant, owner, principal };
}

/** Whether a list of names and `group:NAME` entries includes this actor. */
export function isAmong(actor: Pick<Actor, 'name' | 'groups'>, approvers: readonly string[]): boolean {
  return approvers.some((approver) =>
    approver.startsWith('group:') ? actor.groups?.includes(approver.slice('group:'.length)) : approver === actor.name,
  );
}
