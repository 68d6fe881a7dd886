import type { GitTransfer } from '../../core/sandbox.js';
import type { DoorContext } from '../doors/context.js';
import type { Exchange } from '../doors/exchange.js';
import { withHashes } from '../doors/obeyed.js';
import { runOutside } from '../doors/run-outside.js';
import { isWithinAny } from '../programs.js';
import { realPath } from '../safe-files.js';
import { fetchFrom } from './fetch.js';
import { recordFetch } from './partial-clones.js';
import { pushTo } from './push.js';
import { isSameRemote, isTransferUrl, withoutCredentials } from './remote-url.js';
import { withoutRewriting } from './remotes.js';
import type { Git } from './run.js';
import { errorCleaner } from './transfer-errors.js';
import { writableFilesObeyed } from './transfer-files.js';
import type { UserSettings } from './user-settings.js';

export interface Transfer {
  git: Git;
  settings: UserSettings;
  exchange: Exchange;
  url: string;
  /** Its name, if the user gave it one, or else its URL. */
  remote: string;
  /** The program that serves a fetch over ssh. */
  uploadPack: string;
  /** Where the pushing repository keeps its objects. */
  objects: string[];
  /** Takes the user's secrets out of a line of its errors. */
  cleanError(line: string): string;
  /** A new repository from which to reach it, which can read the objects in those directories. */
  scratchRepository(objects?: string[]): string;
  /** Does `work` if the gate allows that command, and gives an exit status. */
  ask(argv: string[], facts: Pick<GitTransfer, 'updates' | 'workflows'>, work: () => Promise<number>): Promise<number>;
}

/** These know no `GIT_CONFIG_GLOBAL`, and would read all of the user's settings. */
const TOO_OLD = /^git version (1|2\.([12]?\d|3[01]))\./;

/** git runs inside, hooks and all. Only its exchange with a remote comes through the door. */
export function transfer(
  context: DoorContext,
  exchange: Exchange,
  asked: { service: string; url: string; objects?: string },
): Promise<number> {
  const { git, settings, repository, writable, directories } = context;
  if (!isTransferUrl(asked.url)) throw new Error(`"${asked.url}" is not an ssh or HTTPS address of a repository.`);
  if (TOO_OLD.test(git.text(['version']) ?? '')) throw new Error('A fetch or push needs git 2.32 or later.');
  const isAsked = (url: string) => isSameRemote(url, asked.url);
  const isPush = asked.service === 'git-receive-pack';
  // A remote that pushes elsewhere does not lend its name to a push to the address from which it fetches.
  const named = settings.remotes.find(({ urls, pushUrls }) => (isPush ? pushUrls : urls).some(isAsked));
  const known = named ?? settings.remotes.find(({ urls }) => urls.some(isAsked));
  // The user's own spelling may hold a password, or lead elsewhere through an `insteadOf` that is hidden inside.
  const spelt = known?.urls.find(isAsked) ?? asked.url;
  const target = known?.rewritten[isPush ? 'push' : 'fetch'];
  const url = target && (spelt === known?.urls[0] || isAsked(target)) ? target : spelt;
  const asItIs = known || settings.isRewritten(url) ? withoutRewriting(url) : [];
  // git takes an address for a remote of that name, and a clone calls it `origin`.
  const ofRemote = known ? settings.ofRemote(known.name, [url, 'origin']) : [];
  const remote = named?.name ?? withoutCredentials(url);
  const objects = asked.objects && realPath(context.outsidePath(asked.objects));
  const obeyed = writableFilesObeyed(context.programs, settings.ofTransfers, url);
  const details: Transfer = {
    git,
    settings,
    exchange,
    url,
    remote,
    uploadPack: (known && settings.get(`remote.${known.name}.uploadpack`)) || 'git-upload-pack',
    objects:
      objects && isWithinAny(objects, [...writable, ...(repository ? [repository.common] : [])]) ? [objects] : [],
    cleanError: errorCleaner(settings.ofTransfers),
    scratchRepository: (readable) => settings.scratchRepository(readable, new Map([...asItIs, ...ofRemote])),
    async ask(argv, more, work) {
      const readFiles = () => withHashes(obeyed);
      const files = await readFiles();
      const transfer = { url: withoutCredentials(url), known: known !== undefined, ...more };
      const call = { argv, cwd: directories.workspace, run: work };
      return runOutside(
        context,
        exchange,
        files.length > 0
          ? { ...call, facts: { transfer, files }, precondition: readFiles }
          : { ...call, facts: { transfer } },
      );
    },
  };
  if (isPush) return pushTo(details);
  return details.ask(['git', 'fetch', remote], {}, async () => {
    recordFetch(directories.workspaceState, asked.url);
    const tips = new Set<string>();
    const status = await fetchFrom(details, tips);
    context.onFetched(tips, known !== undefined);
    return status;
  });
}
