import type { CommandLine } from './facts.js';
import { linesOf } from './interpreted.js';
import { reworded } from './synonyms.js';

/** These start the program that follows them, which can also be started without them. */
const LAUNCHER = /^(?:npx|bunx|uvx|(?:bundle|npm|pnpm|yarn) exec|(?:pnpm|yarn) dlx|(?:uv|poetry|pipenv|pdm|pipx) run)$/;

/** These run a script without `run`, so any word that is no subcommand names one. */
export const RUNS_SCRIPTS = /^(?:yarn|pnpm|bun)$/;

/** Each group runs the same tasks, or is one program under several names. */
const TASK_RUNNERS =
  'npm run,pnpm run,yarn run,bun run;gradle,gradlew;mvn,mvnw;make,gmake;rails,rake;manage.py,django-admin;dnf,yum;nc,netcat,ncat';

/**
 * The same task under other runners: `./gradlew publish` for `gradle publish`, and `prisma migrate` for `npx prisma migrate`.
 * There is none for a runner alone, since a rule against `gradle` or `npm run` is there to have another one used.
 */
export function underOtherRunners(line: CommandLine): CommandLine[] {
  for (const count of [0, 1]) {
    const runner = [line.program, ...line.words.slice(0, count)].join(' ');
    const [task, ...args] = line.words.slice(count);
    if (task === undefined && line.flags.length === 0) break;
    if (task !== undefined && LAUNCHER.test(runner)) return linesOf(task, args);
    const groups = TASK_RUNNERS.split(';').map((group) => group.split(','));
    const others = groups.find((group) => group.includes(runner))?.filter((other) => other !== runner);
    if (others)
      return others
        .map((other) => other.split(' '))
        .map(([program, ...words]) => reworded(line, count, words, program));
  }
  const mayNameScript = RUNS_SCRIPTS.test(line.program ?? '') && (line.words[0] ?? 'run') !== 'run';
  return mayNameScript ? underOtherRunners(reworded(line, 0, ['run'])) : [];
}
