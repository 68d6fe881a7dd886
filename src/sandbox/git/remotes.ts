import type { Settings } from './config.js';

export interface Remote {
  name: string;
  /** As the user wrote it, and after `insteadOf`. */
  urls: string[];
  /** Those of them to which a push to that name goes. */
  pushUrls: string[];
}

export function remotesIn(settings: Settings): Remote[] {
  return [...settings].flatMap(([key, urls]) => {
    const [, name, isPushUrl] = /^remote\.(.+)\.(push)?url$/.exec(key) ?? [];
    if (!name) return [];
    const takesPushes = isPushUrl || !settings.has(`remote.${name}.pushurl`);
    return urls.map((url) => {
      const [forAll, forPushes] = [rewritten(settings, url, 'insteadof'), rewritten(settings, url, 'pushinsteadof')];
      const pushUrls = takesPushes ? [url, ...(!isPushUrl && forPushes.length > 0 ? forPushes : forAll)] : [];
      return { name, urls: [url, ...forAll, ...forPushes], pushUrls };
    });
  });
}

function rewritten(settings: Settings, url: string, by: 'insteadof' | 'pushinsteadof'): string[] {
  return [...settings].flatMap(([key, prefixes]) => {
    const base = new RegExp(`^url\\.(.+)\\.${by}$`).exec(key)?.[1];
    return base ? prefixes.flatMap((prefix) => (url.startsWith(prefix) ? base + url.slice(prefix.length) : [])) : [];
  });
}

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
