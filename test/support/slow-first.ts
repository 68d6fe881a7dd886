import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Short files that take long. With no timings from an earlier run Vitest goes by size, and these would run last, alone. */
const SLOW = /\/(faults|contract|conformance|demo|selftest|adapters\/table|agents\/failures)\.test\.ts$/;

export class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const sorted = await super.sort(files);
    return sorted.toSorted((a, b) => Number(SLOW.test(b.moduleId)) - Number(SLOW.test(a.moduleId)));
  }
}
