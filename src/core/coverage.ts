import type { Call, Requirements } from './call.js';
import { offers } from './choices.js';
import { isOver, liesAhead } from './clock.js';
import type { Instant } from './duration.js';
import type { Grant } from './grant.js';
import type { Session } from './session.js';
import { mayApprove } from './terms.js';

export function isActive({ ended, createdAt, expiresAt }: Grant, now: Instant): boolean {
  if (ended) return false;
  // A grant for a turn has no end in time, but it has a beginning.
  return expiresAt === undefined ? !liesAhead(createdAt, createdAt, now) : !isOver(createdAt, expiresAt, now);
}

function isInScope(grant: Grant, call: Call): boolean {
  const sameOwnership =
    grant.namespace === call.namespace &&
    grant.tenant === call.tenant &&
    grant.principal === call.principal &&
    grant.owner === call.owner;
  if (grant.scope === 'always') return sameOwnership && grant.workspace === call.workspace;
  return sameOwnership && (grant.scope === 'session' ? grant.session === call.session : grant.turn === call.turn);
}

/** Whoever made a grant before untrusted content arrived did not know of it, unless that is what they allowed. */
function survivesUntrustedContent(grant: Grant, session: Session | undefined): boolean {
  return grant.covers === 'untrusted' || !session?.mark || grant.position > session.mark.seq;
}

function makerMayApprove(grant: Grant, call: Call, need: Requirements): boolean {
  return offers(call, need, grant) && mayApprove(need.terms, call.owner, grant.by, 0);
}

function coversWhole(grant: Grant, call: Call, { places = [] }: Requirements): boolean {
  // An exact grant that names no places is from before they were kept, and was made for this very call.
  const reachesAll = places.every(({ key }) => grant.places?.includes(key) ?? grant.covers === 'exact');
  if (!reachesAll) return false;
  if (grant.covers === 'exact') return grant.digest === call.digest;
  return grant.covers === 'untrusted' || (grant.covers === 'tool' && grant.tool === call.tool);
}

/** The grants that together approve a call, if any do. Several `similar` grants can share a command. */
export function coveringGrants(
  grants: Grant[],
  { call, need, session, now }: { call: Call; need: Requirements; session: Session | undefined; now: Instant },
): Grant[] | undefined {
  const usable = grants.filter(
    (grant) =>
      isActive(grant, now) &&
      isInScope(grant, call) &&
      survivesUntrustedContent(grant, session) &&
      makerMayApprove(grant, call, need) &&
      (grant.covers === 'untrusted' || grant.toolVersion === call.toolVersion),
  );
  const whole = usable.find((grant) => coversWhole(grant, call, need));
  if (whole) return [whole];
  const { similar = [], places = [] } = need;
  const alike = usable.filter((grant) => similar.some(({ key }) => grant.likenesses?.includes(key)));
  const shares = [
    ...similar.map(({ key }) => alike.find((grant) => grant.likenesses?.includes(key))),
    ...places.map(({ key }) => alike.find((grant) => grant.places?.includes(key))),
  ];
  if (similar.length === 0 || !shares.every((grant) => grant !== undefined)) return undefined;
  return [...new Set(shares)];
}
