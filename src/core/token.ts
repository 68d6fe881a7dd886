import type { Belonging } from './actor.js';
import type { Instant } from './duration.js';

export const ROLES = ['agent', 'reviewer', 'auditor', 'admin'] as const;
export type Role = (typeof ROLES)[number];

/** Whom a server takes a caller for, and what it confines them to. */
export interface Identity extends Partial<Belonging> {
  name: string;
  role: Role;
  groups?: string[];
}

/** How a secret is presented: in a header, in a one-time link, or in a browser's cookie. It is good for only that. */
export type TokenKind = 'bearer' | 'link' | 'browser';

/** A credential. Its id is a keyed hash of its secret, which is kept nowhere. */
export interface Token extends Identity {
  id: string;
  /** The numbers of the first and the latest ledger entry about it. */
  position: number;
  seq: number;
  kind: TokenKind;
  /** The token that a browser signed in with, and which it cannot outlive. */
  parent?: string;
  createdAt: Instant;
  expiresAt?: Instant;
  revokedAt?: Instant;
}

export interface TokenView extends Omit<Token, 'position' | 'seq' | 'principal' | 'parent'> {
  status: 'active' | 'expired' | 'revoked';
}

export function tokenStatus({ revokedAt, expiresAt = Infinity }: Token, now: Instant): TokenView['status'] {
  if (revokedAt !== undefined) return 'revoked';
  return now < expiresAt ? 'active' : 'expired';
}

export function identityOf({ name, role, groups, namespace, tenant, owner, principal }: Identity): Identity {
  return { name, role, groups, namespace, tenant, owner, principal };
}
