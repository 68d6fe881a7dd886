import { readFileSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { defineConfig, type Plugin } from 'rolldown';

/** What nearly every call needs. Any other library is loaded from its package, when it is needed. */
const BUNDLED = ['unbash', 'canonicalize', 'better-sqlite3'];

/** The way of an allowed call. These and all that they import make the one file that is kept compiled. */
const USUAL =
  /src[\\/](cli[\\/](hook|sandbox[\\/]supervisor)|hooks[\\/]handle|engine[\\/]open|store[\\/]sqlite[\\/]sqlite)\.ts$|node_modules[\\/]better-sqlite3[\\/]lib[\\/]index\.js$/;

const isExternal = (id: string) => !/^(\.|src\/|\0?bindings$)/.test(id) && !isAbsolute(id) && !BUNDLED.includes(id);

const notices: Plugin = {
  name: 'notices',
  generateBundle() {
    const texts = BUNDLED.map((name) => `Includes ${name}.\n\n${readFileSync(`node_modules/${name}/LICENSE`, 'utf8')}`);
    this.emitFile({ type: 'asset', fileName: 'hook.NOTICES', source: texts.join('\n') });
  },
};

/** The addon stays in better-sqlite3's own package. That is why its version is pinned: the two halves must match. */
const sqliteAddon: Plugin = {
  name: 'sqlite-addon',
  resolveId: (id) => (id === 'bindings' ? '\0bindings' : undefined),
  load: (id) =>
    id === '\0bindings'
      ? "module.exports = () => require('better-sqlite3/build/Release/better_sqlite3.node');"
      : undefined,
};

/** What `src/cli/code-cache.ts` needs of the file that it loads. */
const cacheable: Plugin = {
  name: 'cacheable',
  generateBundle(_, bundle) {
    for (const chunk of Object.values(bundle)) {
      if (chunk.type !== 'chunk' || !chunk.isEntry) continue;
      if (/await import\(/.test(chunk.code))
        this.error('Cached code cannot import a package. Load that module lazily.');
      if (/\P{ASCII}/u.test(chunk.code)) this.error('Cached code is read as ASCII. Escape the other characters.');
      // Node's wrapper for CommonJS. To add it at each start would copy the whole text.
      chunk.code = `(function (exports, require, module, __filename, __dirname) {${chunk.code}\n})`;
    }
  },
};

/** A program that starts for every tool call is built apart, as CommonJS, which Node starts faster. */
export const keptCompiled = (name: string, input: string) =>
  defineConfig({
    input,
    platform: 'node',
    preserveEntrySignatures: 'allow-extension',
    external: isExternal,
    plugins: [notices, sqliteAddon, cacheable],
    // The same clock and ids, without the modules that Node loads for those globals.
    transform: {
      define: {
        'performance.now': '(() => process.uptime() * 1000)',
        'crypto.randomUUID': "process.getBuiltinModule('crypto').randomUUID",
      },
    },
    output: {
      dir: 'dist',
      entryFileNames: `${name}.cjs`,
      chunkFileNames: `${name}-[name]-[hash].cjs`,
      format: 'cjs',
      minify: true,
      // It is decoded faster, into half the memory.
      charset: 'ascii',
      codeSplitting: { groups: [{ name, test: USUAL }] },
    },
  });

export const hook = keptCompiled('hook', 'src/cli/hook.ts');

/** The command is CommonJS too, so that a hook never starts Node's loader for ES modules. */
export const bin = defineConfig({
  input: 'src/cli/main.ts',
  platform: 'node',
  external: ['./program.js'],
  plugins: [
    {
      name: 'esm-name',
      generateBundle() {
        this.emitFile({ type: 'asset', fileName: 'cli.js', source: "#!/usr/bin/env node\nimport './cli.cjs';\n" });
      },
    },
  ],
  output: { dir: 'dist', entryFileNames: 'cli.cjs', chunkFileNames: 'cli-[name]-[hash].cjs', format: 'cjs' },
});
