import { readFileSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { defineConfig } from 'rolldown';

/** What nearly every call needs. Any other library is loaded from its package, when it is needed. */
const BUNDLED = ['unbash', 'picomatch', 'canonicalize'];

const notices = BUNDLED.map((name) => `Includes ${name}.\n\n${readFileSync(`node_modules/${name}/LICENSE`, 'utf8')}`);

/** A hook is a new process for every tool call, so it is built apart, as a few CommonJS files, which Node loads faster. */
export const hook = defineConfig({
  input: 'src/cli/hook.ts',
  platform: 'node',
  external: (id) => !id.startsWith('.') && !id.startsWith('src/') && !isAbsolute(id) && !BUNDLED.includes(id),
  plugins: [
    {
      name: 'notices',
      generateBundle() {
        this.emitFile({ type: 'asset', fileName: 'NOTICES', source: notices.join('\n') });
      },
    },
  ],
  output: {
    dir: 'dist/hook',
    entryFileNames: '[name].cjs',
    chunkFileNames: '[name]-[hash].cjs',
    format: 'cjs',
    minify: true,
  },
});
