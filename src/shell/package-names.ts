import type { CommandLine } from './facts.js';

/** Where a package comes from: `npm:wrangler` and `nixpkgs#nodePackages.wrangler`. */
const SOURCE = /^(?:npm|jsr|pypi|pipx|cargo|gem):|^[^#]*#(?:\w+\.)*(?=.)/;
/** Python's extras and versions: `twine[keyring]==6`. */
const REQUIREMENT = /(?<=\w)(?:\[|[=~!]=|[<>]).*/;
/** What a download has after its name: `kubectl-1.29`, `liquibase.jar`, and the `/v2` of a Go module. */
const RELEASE = /^(?:[-_/]v?\d+(?:\.\d+)*)?(?:\.(?:jar|phar|pyz|pex|AppImage))?$/;

/** The name alone, of a package as a launcher is given it. */
export const packageName = (written: string) => written.replace(SOURCE, '').replace(REQUIREMENT, '');

/** Whether the line starts some release of this program. */
export function isReleaseOf(program: string, { program: name = '', calledAs = name }: CommandLine): boolean {
  const written = /^v\d+$/.test(name) ? calledAs.split('/').slice(-2).join('/') : name;
  return written.startsWith(program) && RELEASE.test(written.slice(program.length));
}
