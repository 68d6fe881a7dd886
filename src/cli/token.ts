import { type Command, Option } from 'commander';
import { secretFromEnvironment } from '../config/secrets.js';
import { HoldpointError } from '../core/errors.js';
import { ROLES, type TokenDesk, type TokenRequest, type TokenView } from '../core/token.js';
import { visible } from '../display/visible.js';
import { shortId } from '../display/words.js';
import { serverUrlIn } from '../store/location.js';
import { actorOf, withQueue } from './open.js';
import { duration, nonEmpty, optionsOf, type SharedOptions } from './options.js';
import { print, printError, printJson, printTable } from './output.js';
import { grantsOf, offerToEnd, type RevokeOptions } from './token-grants.js';

type CreateOptions = SharedOptions & Omit<TokenRequest, 'name' | 'groups'> & { group?: string[] };

async function withTokenDesk(options: SharedOptions, work: (api: TokenDesk) => Promise<void>): Promise<void> {
  const url = serverUrlIn(options.store);
  if (url !== undefined)
    return work(
      await (await import('../client/http/remote-tokens.js')).remoteTokenDesk(
        url,
        secretFromEnvironment('HOLDPOINT_TOKEN'),
      ),
    );
  const [{ openLocalQueue }, { tokenApi }] = await Promise.all([
    import('../engine/open.js'),
    import('../server/token-api.js'),
  ]);
  const queue = await openLocalQueue(options.store);
  await work(tokenApi(queue, actorOf(options))).finally(() => queue.close());
}

/** The one token that has this name and is active, or whose id begins so. */
async function findToken(api: TokenDesk, typed: string): Promise<TokenView> {
  const tokens = await api.list();
  const named = tokens.filter(({ name, kind, status }) => name === typed && kind === 'bearer' && status === 'active');
  const [token, ...others] = named.length > 0 ? named : tokens.filter(({ id }) => id.startsWith(typed.toLowerCase()));
  if (!token) throw new HoldpointError('not_found', 'No token has that name or id. See: holdpoint token list');
  if (others.length === 0) return token;
  const ids = [token, ...others].map(({ id }) => id).join(', ');
  throw new HoldpointError('ambiguous_id', `"${typed}" could be any of ${ids}. Give one id.`);
}

function create(name: string, options: CreateOptions): Promise<void> {
  const { role, group: groups, namespace, tenant, owner, expires } = options;
  // Only a warning, since a directory's group can have such a name.
  for (const group of groups?.filter((each) => /^group:|,/.test(each)) ?? []) {
    printError(`"${visible(group)}" is taken as one group's name. Repeat --group for several, each without "group:".`);
  }
  return withTokenDesk(options, async (api) => {
    const replaces = options.replaces && (await findToken(api, options.replaces)).id;
    const made = await api.create({ name, role, groups, namespace, tenant, owner, expires, replaces });
    if (options.json) printJson(made);
    else print(made.token);
  });
}

function rowOf({ id, name, role, kind, status, expiresAt, groups, namespace, tenant, owner }: TokenView): string[] {
  const limits = Object.entries({ namespace, tenant, owner, groups }).filter(([, value]) => value !== undefined);
  const until = expiresAt === undefined ? 'never' : `${new Date(expiresAt).toISOString().slice(0, 16)}Z`;
  return [shortId(id), name, role, kind, status, until, limits.map(([key, value]) => `${key}=${value}`).join(' ')];
}

function list(options: SharedOptions & { all?: boolean }): Promise<void> {
  return withTokenDesk(options, async (api) => {
    const tokens = (await api.list())
      .filter(({ status }) => options.all || status === 'active')
      .filter(({ namespace }) => options.namespace === undefined || namespace === options.namespace);
    if (options.json) printJson(tokens);
    else if (tokens.length === 0) print('There are no tokens. Make one with: holdpoint token create NAME --role agent');
    else printTable(['ID', 'NAME', 'ROLE', 'KIND', 'STATUS', 'EXPIRES', 'DETAILS'], tokens.map(rowOf));
  });
}

/** Whether this command may itself be using the token. */
async function mayBeInUse({ name, role }: TokenView, { store }: SharedOptions): Promise<boolean> {
  const url = serverUrlIn(store);
  if (url === undefined || role !== 'admin') return false;
  const { holderOf } = await import('../client/http/remote-tokens.js');
  return name === (await holderOf(url, secretFromEnvironment('HOLDPOINT_TOKEN')));
}

function revoke(typed: string, options: RevokeOptions): Promise<void> {
  return withTokenDesk(options, async (api) => {
    const found = await findToken(api, typed);
    await withQueue(options, async (queue) => {
      let token = found;
      const revokeToken = async () => {
        token = await api.revoke(found.id);
        if (!options.json) print(`Revoked ${shortId(token.id)} (${visible(token.name)}).`);
      };
      const endGrants = async () => {
        const grants = await grantsOf(queue, found);
        return { grants, grantsEnded: await offerToEnd(queue, grants, options) };
      };
      // The token goes first, so that it makes no grant meanwhile, unless it is needed to end them.
      const ended = await ((await mayBeInUse(found, options))
        ? endGrants().finally(revokeToken)
        : revokeToken().then(endGrants));
      if (options.json) printJson({ ...token, ...ended });
    });
  });
}

export function addTokenCommands(program: Command): void {
  const token = program.command('token').description('manage who may use a server');

  token
    .command('create')
    .description('make a token and print it, this once')
    .argument('<name>', "what the ledger and a rule's approvers call its holder", nonEmpty)
    .addOption(new Option('--role <role>', 'what it may do').choices(ROLES).makeOptionMandatory())
    .option('--group <name>', 'put it in a group; may be repeated', (name, all: string[] = []) => [...all, name])
    .option('--tenant <name>', 'confine it to one tenant, as --namespace does to one namespace', nonEmpty)
    .option('--owner <name>', "confine it to one owner's sessions", nonEmpty)
    .option('--expires <duration>', 'how long it lasts (default: until it is revoked)', duration)
    .option('--replaces <name|id>', "take over the sessions, calls and grants of this agent's token", nonEmpty)
    .action((name, _, command) => create(name, optionsOf(command)));

  token
    .command('list')
    .description("list tokens, sign-in links and browsers' sessions")
    .option('--all', 'also those that are revoked or expired')
    .action((_, command) => list(optionsOf(command)));

  token
    .command('revoke')
    .description('end a token now, and the sessions of browsers that signed in with it')
    .argument('<name|id>', 'its name, or the start of its id', nonEmpty)
    .option('--end-grants', 'also end the grants that its holder made, without asking')
    .action((typed, _, command) => revoke(typed, optionsOf(command)));
}
