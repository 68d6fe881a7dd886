// Runs core's tests for Stryker inside one process. Stryker's own Vitest runner starts a worker for every mutant,
// which costs far more than these tests do. They may use `describe`, `test`, `each` and `expect`, and nothing else.
import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { format } from 'node:util';
import { compileFunction } from 'node:vm';
import { INSTRUMENTER_CONSTANTS } from '@stryker-mutator/api/core';
import { declareClassPlugin, PluginKind } from '@stryker-mutator/api/plugin';
import {
  DryRunStatus,
  determineHitLimitReached,
  MutantRunStatus,
  TestStatus,
  toMutantRunResult,
} from '@stryker-mutator/api/test-runner';
import { build } from 'rolldown';
import { expect } from 'vitest';

globalThis[INSTRUMENTER_CONSTANTS.NAMESPACE] ??= {};
/** What the instrumented code reads and writes. */
const probe = globalThis[INSTRUMENTER_CONSTANTS.NAMESPACE];

/** The tests and all of core as one function, so that each mutant can have them loaded afresh. */
async function compileSuite() {
  const imports = ['src/core', 'test/core']
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => resolve(folder, file)))
    .filter((file) => file.endsWith('.test.ts'))
    .map((file) => `import ${JSON.stringify(file)};`);
  const { output } = await build({
    input: 'suite',
    plugins: [
      {
        resolveId: (id) => (id === 'suite' ? id : null),
        load: (id) => (id === 'suite' ? imports.join('\n') : null),
      },
    ],
    external: ['vitest'],
    platform: 'node',
    treeshake: false,
    write: false,
    output: { format: 'cjs', strict: true },
  });
  return compileFunction(output[0].code, ['require']);
}

function withEach(declare) {
  const each = (rows) => (title, body) => {
    for (const row of rows) {
      const values = rows.every(Array.isArray) ? row : [row];
      declare(format(title, ...values.slice(0, title.split('%').length - 1)), () => body(...values));
    }
  };
  return Object.assign(declare, { each });
}

function collect(suite) {
  const tests = [];
  const test = withEach((name, body) => tests.push({ id: String(tests.length), name, body }));
  const describe = withEach((_, body) => body());
  suite((name) => (name === 'vitest' ? { describe, expect, test } : createRequire(import.meta.url)(name)));
  return tests;
}

async function run({ id, name, body }) {
  const start = performance.now();
  try {
    await body();
    return { id, name, status: TestStatus.Success, timeSpentMs: performance.now() - start };
  } catch (error) {
    return { id, name, status: TestStatus.Failed, timeSpentMs: 0, failureMessage: String(error).slice(0, 200) };
  }
}

class InProcessRunner {
  #suite;
  #lastKiller;

  capabilities() {
    return { reloadEnvironment: true };
  }

  async init() {
    this.#suite = await compileSuite();
  }

  async dryRun() {
    const tests = [];
    for (const test of collect(this.#suite)) {
      probe.currentTestId = test.id;
      tests.push(await run(test));
    }
    probe.currentTestId = undefined;
    return { status: DryRunStatus.Complete, tests, mutantCoverage: probe.mutantCoverage };
  }

  async mutantRun({ activeMutant, testFilter, hitLimit }) {
    Object.assign(probe, { activeMutant: activeMutant.id, hitCount: 0, hitLimit });
    const covering = collect(this.#suite).filter(({ id }) => !testFilter || testFilter.includes(id));
    // Neighbouring mutants tend to fall to the same test.
    covering.sort((a, b) => (b.id === this.#lastKiller) - (a.id === this.#lastKiller));
    const tests = [];
    for (const test of covering) {
      tests.push(await run(test));
      if (tests.at(-1).status !== TestStatus.Failed) continue;
      this.#lastKiller = test.id;
      break;
    }
    const looped = determineHitLimitReached(probe.hitCount, hitLimit);
    Object.assign(probe, { activeMutant: undefined, hitCount: undefined, hitLimit: undefined });
    const failed = tests.find(({ status }) => status === TestStatus.Failed);
    if (failed && !(await this.#passesUnmutated(covering.slice(0, tests.length)))) {
      return { status: MutantRunStatus.Survived, nrOfTests: tests.length };
    }
    return toMutantRunResult(looped ?? { status: DryRunStatus.Complete, tests });
  }

  /** The control. A failure that comes from the order of tests, or from what an earlier mutant left, kills nothing. */
  async #passesUnmutated(tests) {
    const fresh = collect(this.#suite);
    for (const { id } of tests) if ((await run(fresh[id])).status === TestStatus.Failed) return false;
    return true;
  }
}

export const strykerPlugins = [declareClassPlugin(PluginKind.TestRunner, 'in-process', InProcessRunner)];
