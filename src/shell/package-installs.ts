// Whether the arguments of a script may name packages, which are code that the script does not contain.
import { basename } from 'node:path/posix';

/** As in `composer.phar`, `yarn-4.5.0.cjs`, `npm-cli.js` and `bin/bundle`. */
const PACKAGE_MANAGER =
  /^(?:composer|yarn|p?npm|bun|deno|bundler?|gem|pipx?|pipenv|uv|poetry|pdm|pixi|conda|cargo|go|pub|dotnet|vcpkg|brew|apt|apk)(?![a-z])/;
/** What is in such a folder mostly starts an installed tool, as `node_modules/.bin/ng` and `bin/importmap` do. */
const LAUNCHER = /\/\.?bin\/[^/]+$/;
/** Their `install` copies the project's own build. */
const BUILD_WRAPPER = /^(?:mvnw|gradlew)$/;
/** These take packages wherever they stand. */
const INSTALLS = /^(?:install|require|dlx|p?npx|bunx|uvx)$/;
/** These do only beside another sign of packages: `todo.py add milk` installs nothing. */
const MAY_INSTALL = /^(?:i|install|add|pin|require|req|update|upgrade|up|create(?:-project)?)$/;
/** A package manager and its verb that runs a package. */
const RUNS_PACKAGE = /^(?:npm (?:exec|x|init)|bun x|pipx (?:run|inject))$/;
const FETCHES = /^(?:get|generate)$/;
const PACKAGE_NOUN = /^(?:deps?|dependenc(?:y|ies)|pkgs?|packages?|plugins?|extensions?|addons?|archetype|pip|gems?)$/;
/** `@scope/name`, `name@1.2` and `name==1.2`. */
const PACKAGE = /^@[\w.-]+\/|^[\w./-]+(?:@(?:[v^~]?\d[\d.]*|latest)$|==\d)/;
/** Maven downloads the plugin of a goal such as `org.example:plugin:run`. */
const MAVEN_GOAL = /^[\w-]+(?:\.[\w-]+)+:[\w.-]+:/;

/** A flag such as `--package=a` names one as an operand does. */
const isOperand = (word: string) => !word.startsWith('-') || PACKAGE_NOUN.test(/^--(\w+)=/.exec(word)?.[1] ?? '');

/** A script may be given a package manager's command as one argument. */
const unquoted = (word: string) => (PACKAGE_MANAGER.test(word) ? word.split(/\s+/) : word);

/** The words in a name such as `importmap:require`, `add-dep` or `addExtension`. A path or a sentence has none. */
const piecesOf = (name: string) =>
  /^\w[\w:-]*$/.test(name) ? name.split(/[:_-]|(?<=[a-z])(?=[A-Z])/).map((piece) => piece.toLowerCase()) : [];

/** `given` is the name of a script or task, and its arguments. `startsTool`: any of its verbs may be a package manager's. */
function mayInstall(given: string[], startsTool: boolean): boolean {
  const words = given.flatMap(unquoted);
  const isBuild = BUILD_WRAPPER.test(words[0] ?? '');
  const managerAt = words.findIndex((word) => PACKAGE_MANAGER.test(basename(word)));
  const lastOperandAt = words.findLastIndex(isOperand);
  const lastPackageAt = words.findLastIndex((word) => PACKAGE.test(word));
  return words.some((word, at) => {
    if (isBuild && MAVEN_GOAL.test(word)) return true;
    if (RUNS_PACKAGE.test(`${words[at - 1]} ${word}`)) return true;
    const pieces = piecesOf(word);
    const has = (pattern: RegExp) => pieces.some((piece) => pattern.test(piece));
    const followsManager = managerAt >= 0 && managerAt < at;
    if (followsManager && (MAY_INSTALL.test(word) || word === 'get')) return true;
    if (!isBuild && at < lastOperandAt && (has(INSTALLS) || word === '--install')) return true;
    if (at === words.length - 1 || !(has(MAY_INSTALL) || has(FETCHES))) return false;
    const besideNoun =
      has(PACKAGE_NOUN) || [words[at - 1], words[at + 1]].some((near) => PACKAGE_NOUN.test(near ?? ''));
    return besideNoun || at < lastPackageAt || (startsTool && at < lastOperandAt && MAY_INSTALL.test(word));
  });
}

export function scriptMayInstall(path: string, args: string[]): boolean {
  // A launcher's packages may also be in flags or files.
  if (LAUNCHER.test(path) && args.some((word) => MAY_INSTALL.test(word))) return true;
  return mayInstall([basename(path).replace(/\.\w+$/, ''), ...args], false);
}

/** As in `npm run ng -- add a` and `npm run add -- a`. */
export const taskMayInstall = (args: string[]) => mayInstall(args, true);
