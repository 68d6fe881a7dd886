import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { needs } from './needs.js';

const DEBIAN = '/usr/lib/postgresql';
const NOBODY = 65_534;

/** The directory of Postgres's programs, if it is installed. */
export function postgresPrograms(): string | undefined {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, 'bin')) : [];
  const initdb = needs('initdb', 'apt-get install postgresql (or brew install postgresql)', versions.reverse());
  return initdb && dirname(realpathSync(initdb));
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Postgres and its pooler refuse to run as root. */
export const unprivileged = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};

export async function sql(url: string, text: string, values?: unknown[]): Promise<Record<string, unknown>[]> {
  const client = new pg.Client(url).on('error', () => {});
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

export async function untilAccepting(url: string): Promise<void> {
  for (let attempt = 0; ; attempt++, await sleep(50)) {
    try {
      return void (await sql(url, 'SELECT 1'));
    } catch (error) {
      if (attempt === 1200) throw error;
    }
  }
}

export interface PostgresServer {
  url: string;
  pid(): number | undefined;
  /** Stops it without a checkpoint, as a crash would, and waits until it has recovered. */
  crash(): Promise<void>;
  stop(): Promise<void>;
}

/** A real, fully durable Postgres on loopback, in a new directory under `parent` that goes when it stops. */
export async function startPostgres(programs: string, parent = tmpdir()): Promise<PostgresServer> {
  const directory = mkdtempSync(join(parent, 'hp-postgres-'));
  if (unprivileged.uid) chownSync(directory, NOBODY, NOBODY);
  const options = { ...unprivileged, cwd: directory, stdio: 'ignore' } as const;
  const init = ['-D', directory, '-U', 'holdpoint', '-A', 'trust', '-E', 'UTF8', '--locale=C', '--no-sync'];
  execFileSync(join(programs, 'initdb'), init, options);

  const port = await freePort();
  const url = `postgres://holdpoint@127.0.0.1:${port}/postgres`;
  const flags = ['-D', directory, '-h', '127.0.0.1', '-p', String(port), '-k', '', '-N', '300'];
  let server: ChildProcess;

  async function start(): Promise<void> {
    server = spawn(join(programs, 'postgres'), flags, options);
    await untilAccepting(url);
  }

  async function halt(): Promise<void> {
    if (server.kill('SIGQUIT')) await once(server, 'exit');
  }

  await start();
  return {
    url,
    pid: () => server.pid,
    crash: () => halt().then(start),
    stop: () => halt().then(() => rmSync(directory, { recursive: true, force: true })),
  };
}
