import { isAbsolute, join, resolve } from 'node:path';
import { homeDirectory } from '../util/home.js';
import type { Host } from './host.js';

/** Where the environment has moved one of a host's paths, if it has. */
export function overridden({ files }: Host, path: string): string | undefined {
  for (const { variable, from, to = '' } of files.overrides ?? []) {
    const directory = process.env[variable];
    // A relative one would lead into the working directory, which must never choose the user's settings.
    if (!directory || !isAbsolute(directory)) continue;
    if (path === from || path.startsWith(`${from}/`)) return join(directory, to, path.slice(from.length));
  }
  return undefined;
}

/** The absolute form of a path in a host's descriptor. */
export function locate(host: Host, path: string, project = '.'): string {
  return (
    overridden(host, path) ?? (path.startsWith('~/') ? join(homeDirectory(), path.slice(2)) : resolve(project, path))
  );
}
