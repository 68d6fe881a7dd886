import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import { configDirectory } from '../config/directories.js';
import { HOOK_CACHE } from '../policy/location.js';
import { makeDirectory } from '../store/directory.js';

/** V8 copies code that does not start at a multiple of 8. */
const CHECKSUM_BYTES = 8;

/** It is code that will run, so it is kept where the built-in rule lets no agent write. */
const cacheFile = (name: string) => join(configDirectory(), name === 'hook.cjs' ? HOOK_CACHE : `${HOOK_CACHE}-${name}`);

/** V8 checks little more than the length of the source, and crashes on damaged code. */
function checksumOf(source: Buffer, code: Buffer): Buffer {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32BE(crc32(source, crc32(`${process.version} ${process.arch}`)));
  checksum.writeUInt32BE(crc32(code), 4);
  return checksum;
}

function readCode(name: string, source: Buffer): Buffer | undefined {
  try {
    const kept = readFileSync(cacheFile(name));
    const code = kept.subarray(CHECKSUM_BYTES);
    return checksumOf(source, code).equals(kept.subarray(0, CHECKSUM_BYTES)) ? code : undefined;
  } catch {
    return undefined;
  }
}

function writeCode(name: string, source: Buffer, code: Buffer): void {
  try {
    makeDirectory(configDirectory(), 0o700);
    // No lock is needed: a file that two writers corrupt fails its checksum, and is written again.
    writeFileSync(cacheFile(name), Buffer.concat([checksumOf(source, code), code]), { mode: 0o600 });
  } catch {
    // The next process compiles the source again.
  }
}

/**
 * Loads a file that the build made for this, with the code that an earlier process compiled for it.
 * V8 compiles a function when it is first called, so `keepCompiled` is best called after the work is done.
 */
export function requireCached<Exports>(name: string): { exports: Exports; keepCompiled(): void } {
  const filename = join(__dirname, name);
  const source = readFileSync(filename);
  const cachedData = readCode(name, source);
  const script = new Script(source.toString('latin1'), { filename, cachedData });
  const module = { exports: {} as Exports, filename, loaded: true };
  // The files that it loads later require it in turn.
  require.cache[filename] = module as NodeJS.Module;
  script.runInThisContext()(module.exports, require, module, filename, __dirname);
  return {
    exports: module.exports,
    keepCompiled() {
      if (!cachedData || script.cachedDataRejected) writeCode(name, source, script.createCachedData());
    },
  };
}
