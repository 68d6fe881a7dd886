import type { Settings } from './config.js';

export interface Remote {
  name: string;
  /** As the user wrote it, and after `insteadOf` and `pushInsteadOf`. */
  urls: string[];
  /** Those of them to which a push to that name goes. */
  pushUrls: string[];
  /** Where git takes the address that the user wrote. */
  rewritten: { fetch: string; push: string };
}

type Rewriting = 'insteadof' | 'pushinsteadof';

export function remotesIn(settings: Settings): Remote[] {
  return [...settings].flatMap(([key, urls]) => {
    const [, name, isPushUrl] = /^remote\.(.+)\.(push)?url$/.exec(key) ?? [];
    if (!name) return [];
    const takesPushes = isPushUrl || !settings.has(`remote.${name}.pushurl`);
    return urls.map((url) => {
      const fetch = rewrite(settings, url, 'insteadof')?.url ?? url;
      const push = (isPushUrl ? undefined : rewrite(settings, url, 'pushinsteadof')?.url) ?? fetch;
      return { name, urls: [url, fetch, push], pushUrls: takesPushes ? [url, push] : [], rewritten: { fetch, push } };
    });
  });
}

/** git applies one rule, once: the first of those with the longest prefix. */
function rewrite(settings: Settings, url: string, by: Rewriting) {
  const rules = [...settings].flatMap(([key, prefixes]) => {
    const base = new RegExp(`^url\\.(.+)\\.${by}$`).exec(key)?.[1];
    return base ? prefixes.filter((prefix) => url.startsWith(prefix)).map((prefix) => ({ base, prefix })) : [];
  });
  const [rule] = rules.sort((one, other) => other.prefix.length - one.prefix.length);
  return rule && { base: rule.base, url: rule.base + url.slice(rule.prefix.length) };
}

/** Whether the rule that matches an address has been applied to it already, as one from `host/` to `host/mirror/` can be. */
export function isRewritten(settings: Settings, url: string): boolean {
  const rule = rewrite(settings, url, 'pushinsteadof') ?? rewrite(settings, url, 'insteadof');
  return rule !== undefined && url.startsWith(rule.base);
}

/** Settings under which git takes an address as it is, since no rule has a longer prefix. */
export const withoutRewriting = (url: string): Settings =>
  new Map(['insteadof', 'pushinsteadof'].map((by) => [`url.${url}.${by}`, [url]]));

/** The settings that describe the remotes, and the upstream that one branch has among them. */
export function remoteSettings(settings: Settings, remotes: Remote[], branch: string | undefined): Settings {
  const names = new Set(remotes.map(({ name }) => name));
  const isOfRemote = (key: string) => names.has(/^remote\.(.+)\.(url|fetch|gh-resolved)$/.exec(key)?.[1] ?? '');
  const isUpstream = (key: string, values: string[]) =>
    /^branch\..+\.merge$/.test(key) || (/^branch\..+\.remote$/.test(key) && values.every((name) => names.has(name)));
  return new Map(
    [...settings].filter(
      ([key, values]) => isOfRemote(key) || (key.startsWith(`branch.${branch}.`) && isUpstream(key, values)),
    ),
  );
}
