import { createPublicKey, type KeyObject, sign, verify } from 'node:crypto';
import { canonical, isJsonObject, type Json } from '../../core/json.js';
import type { Keys } from '../keys.js';

/** A statement, with an Ed25519 signature over its RFC 8785 form. */
export interface Signed<Statement> {
  statement: Statement & { key: string };
  signature: string;
}

export function publicKeyOf(keys: Keys): KeyObject {
  return createPublicKey(keys.signingKey);
}

export function signed<Statement extends { type: string }>(keys: Keys, facts: Statement): Signed<Statement> {
  const statement = { ...facts, key: keys.id };
  const signature = sign(null, Buffer.from(canonical(statement as Json)), keys.signingKey).toString('base64');
  return { statement, signature };
}

export function isSigned(document: unknown): document is Signed<{ type: string }> {
  return isJsonObject(document) && isJsonObject(document.statement) && typeof document.signature === 'string';
}

export function signatureHolds({ statement, signature }: Signed<object>, publicKey: KeyObject): boolean {
  try {
    return verify(null, Buffer.from(canonical(statement as Json)), publicKey, Buffer.from(signature, 'base64'));
  } catch {
    return false;
  }
}
