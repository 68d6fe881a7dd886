// Which of the user's settings a git outside gets. It reads no others, so none can start a hook, an alias or a trace.
import { isAbsolute } from 'node:path';
import { configOf, HELPER, startsHelper } from './config.js';

/** They say how to reach a remote and sign in. `gh` finds a branch's pull request by `push.default`. */
export const OF_TRANSFERS =
  /^(core\.(sshcommand|askpass)|ssh\.variant|protocol\.version|push\.default|(credential|http|url)\..+)$/;
/** A remote's own, which count only for its address. */
export const OF_REMOTE = ['proxy', 'proxyauthmethod', 'uploadpack', 'receivepack'];

/** git's `store` helper would copy every password to a new file at each transfer, and a running command can read a new file. */
function withoutStoring(helper: string): string {
  if (!startsHelper(helper, 'store')) return helper;
  const command = helper.startsWith('!') ? helper.slice(1) : isAbsolute(helper) ? helper : `git credential-${helper}`;
  return `!f() { test "$1" != get || ${command} get; }; f`;
}

/** A file with those among the entries that git listed, in their order. */
export function transferConfig(entries: string[]): string {
  const kept = entries.flatMap((entry) => {
    const [key = ''] = entry.split('\n', 1);
    if (HELPER.test(key)) return `${key}\n${withoutStoring(entry.slice(key.length + 1))}`;
    return OF_TRANSFERS.test(key) ? entry : [];
  });
  return configOf(kept);
}
