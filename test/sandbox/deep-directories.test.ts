import { execFileSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { gitDirectoriesIn } from '../../src/sandbox/git/repository.js';
import { NO_FACTS } from '../../src/sandbox/git/settings-facts.js';
import { filesUnder } from '../../src/sandbox/safe-files.js';
import { scan } from '../../src/sandbox/set-aside/scan/index.js';
import { scratch } from '../support/scratch.js';

// A whole command would search them many times over, which takes too long.
test("the scan's searches reach the bottom of 2,000 nested directories", () => {
  const top = scratch();
  const bottom = `modules${'/a'.repeat(2000)}`;
  onTestFinished(() => void execFileSync('rm', ['-rf', join(top, 'modules')]));
  execFileSync('sh', ['-c', `mkdir -p ${bottom}; touch ${bottom}/HEAD`], { cwd: top });
  expect(gitDirectoriesIn(top).map(({ name }) => name)).toEqual(['.', bottom]);
  expect(filesUnder(top)).toEqual([join(top, bottom, 'HEAD')]);
});

test('a repository is found at the bottom of deeply nested dependencies', () => {
  const bottom = `node_modules${'/a'.repeat(1950)}`;
  const workspace = realpathSync(scratch());
  onTestFinished(() => void execFileSync('rm', ['-rf', workspace]));
  execFileSync('sh', ['-c', 'mkdir -p .git $0/.git; touch $0/.envrc', bottom], { cwd: workspace });
  const { files, errors } = scan({
    ...{
      workspace,
      repository: undefined,
      ownGitDirectory: undefined,
      included: [],
      hooks: [],
      commands: [],
      templates: [],
      onPath: [],
    },
    isProtected: () => false,
    repositoryAround: () => undefined,
    settingsIn: () => NO_FACTS,
    indexIn: () => ({
      submodules: [],
      directories: [],
      outOfSight: [],
      ignoreFiles: [],
      suspectParts: [],
      isChecked: true,
    }),
  });
  expect([files.has(join(workspace, bottom, '.envrc')), errors]).toEqual([true, []]);
});
