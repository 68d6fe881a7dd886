import { isSameName } from '../core/actor.js';
import { HoldpointError } from '../core/errors.js';
import type { TokenView } from '../core/token.js';
import { visible } from '../display/visible.js';
import { counted, shortId } from '../display/words.js';
import type { Queue } from '../protocol/queue.js';
import type { GrantView } from '../protocol/views.js';
import { confirm } from './confirm.js';
import { actorOf } from './open.js';
import type { SharedOptions } from './options.js';
import { print, printTable } from './output.js';

export type RevokeOptions = SharedOptions & { endGrants?: boolean };

/** The active grants that were made under the name of a token's holder. They outlive the token. */
export async function grantsOf(queue: Queue, { name, role, namespace = '*', tenant }: TokenView): Promise<GrantView[]> {
  if (role === 'agent') return [];
  const grants = await queue.ask('grants', { namespace });
  return grants.filter((grant) => isSameName(name, grant.by) && (tenant === undefined || grant.tenant === tenant));
}

/** Lists the grants, and ends them if the person says so. Gives whether they were ended. */
export async function offerToEnd(queue: Queue, grants: GrantView[], options: RevokeOptions): Promise<boolean> {
  const [first] = grants;
  if (!first) return false;
  const tell = options.json ? () => {} : print;
  tell(`\n${visible(first.by)} made ${counted(grants.length, 'grant')}, still in force:`);
  if (!options.json)
    printTable(
      ['ID', 'NAMESPACE', 'SAYS'],
      grants.map(({ id, namespace, label }) => [shortId(id), namespace, label]),
    );
  const later = `To end ${grants.length === 1 ? 'it' : 'them'}, run this again with the token's id and --end-grants.`;
  const mayAsk = process.stdin.isTTY && !options.json;
  if (!options.endGrants && !mayAsk) tell(later);
  if (!options.endGrants && !(mayAsk && (await confirm(`End ${counted(grants.length, 'grant')} too?`, later))))
    return false;
  for (const { id } of grants) {
    const answer = await queue.send('revoke', { id }, actorOf(options));
    // One that has ended meanwhile is as it should be.
    if (!answer.accepted && answer.reason !== 'already_decided' && answer.reason !== 'expired')
      throw new HoldpointError('forbidden', `You may not end the grant ${shortId(id)}.`);
  }
  tell(`Ended ${counted(grants.length, 'grant')}.`);
  return true;
}
