import { mkdirSync, mkdtempSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';
import { quickSpreads } from '../build/quick-spreads.js';

/** Checks that can be taken out of the gate, to show that the checker notices. */
export const CHECKS = {
  once: ['machine/claim.ts', "isOpen(call) && call.state.status === 'approved' &&", 'call.request &&'],
  live: ['machine/submit.ts', '(place && endOf(place)) ??', ''],
} as const;

/** Bundles the worker with the gate's source, where it can find its dependencies. Returns the bundle's directory. */
export async function buildWorker(without: keyof typeof CHECKS | undefined): Promise<string> {
  const cache = fileURLToPath(new URL('../node_modules/.cache/', import.meta.url));
  mkdirSync(cache, { recursive: true });
  const dir = mkdtempSync(join(cache, 'holdpoint-faults-'));
  const [file, check, replacement] = without ? CHECKS[without] : [];
  const transform = (code: string, id: string) => {
    if (!file || !id.endsWith(file)) return undefined;
    if (!code.includes(check)) throw new Error(`${file} no longer has the check "${check}".`);
    return code.replace(check, replacement);
  };
  await build({
    input: fileURLToPath(new URL('worker.ts', import.meta.url)),
    platform: 'node',
    external: (id) => !id.startsWith('.') && !isAbsolute(id),
    plugins: [{ name: 'without', transform }, quickSpreads],
    output: { dir, entryFileNames: '[name].mjs', chunkFileNames: '[name]-[hash].mjs' },
  });
  return dir;
}
