import { writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { SECOND } from '../core/duration.js';
import { messageOf } from '../core/errors.js';
import type { SandboxSettings } from '../core/sandbox.js';
import { visible } from '../display/visible.js';
import type { Host } from '../hosts/host.js';
import { ifPresent } from '../util/system-errors.js';
import { sleep } from '../util/timeout.js';
import type { Confinement, Sandbox } from './confinement.js';
import { type Directories, makeDirectories, type SessionKey, sessionTemp } from './directories.js';
import type { Calls } from './doors/calls.js';
import { type Doors, openDoors } from './doors/index.js';
import { CallerInput } from './doors/input.js';
import { ListeningPorts } from './doors/listening.js';
import { explainFailure } from './explain.js';
import { reserveCredentialCache } from './git/credential-cache.js';
import { hiddenPaths } from './hidden.js';
import { newTail, Output, type Sink } from './output.js';
import { outsidePath, writablePlaces } from './places.js';
import { makePlan, protectionTest } from './plan.js';
import { TrustedPrograms } from './programs.js';
import { readText, remove } from './safe-files.js';
import { type Program, type Start, start } from './start.js';
import { WorkspaceGuard } from './workspace-guard.js';
import { recordWritable } from './written-places.js';

export interface CommandOptions {
  confinement: Confinement;
  key: SessionKey;
  /** The session's temp directory, if another process has chosen it. */
  temp?: string;
  policy: SandboxSettings;
  /** The agent that is running, whose settings are protected. */
  host?: Host;
  calls: Calls;
  program: Program;
  cwd: string;
  stdin: Start['stdio'][0];
  stdout: Sink;
  stderr: Sink;
}

/** One command's sandbox, from setting it up until its last process has gone. */
export class SandboxedCommand {
  readonly directories: Directories;
  readonly guard: WorkspaceGuard;
  readonly #options: CommandOptions;
  readonly #programs: TrustedPrograms;
  readonly #writable: string[];
  readonly #opening: Promise<Sandbox>;
  /** Resolves when this process can block without holding up the set-up of the namespaces. It never rejects. */
  readonly #underWay: Promise<unknown>;
  readonly #cwdFile: string;
  readonly #machinePorts = new ListeningPorts('/proc/net/');
  #sandbox: Sandbox | undefined;
  #doors: Doors | undefined;
  #output: Output | undefined;
  #hidden: string[] = [];
  #doorErrors: Buffer = Buffer.alloc(0);
  #shutting: Promise<void> | undefined;
  #releasing: Promise<void> | undefined;
  hasStarted = false;

  /** Begins to set up the namespaces, which takes a while and runs nothing. */
  constructor(options: CommandOptions) {
    const { confinement, key, policy, host } = options;
    this.#options = options;
    const temp = options.temp ?? sessionTemp(key);
    this.#writable = writablePlaces(key.workspace, temp, policy.write);
    recordWritable(this.#writable.map((place) => (place === temp ? dirname(temp) : place)));
    const directories = makeDirectories(key, temp);
    this.directories = directories;
    this.#programs = new TrustedPrograms(this.#writable);
    this.#cwdFile = join(directories.temp, `.cwd-${directories.control.slice(-6)}`);
    let onSpawned = () => {};
    const spawned = new Promise<void>((resolve) => {
      onSpawned = resolve;
    });
    this.#opening = confinement.open(directories, this.#programs, onSpawned);
    this.#underWay = Promise.race([spawned, this.#opening]).catch(() => {});
    // It is ready by the time that the doors open, which read it again if it has changed.
    this.#machinePorts.read().catch(() => {});
    const { canMount } = confinement;
    this.guard = new WorkspaceGuard({
      directories,
      programs: this.#programs,
      writable: this.#writable,
      canMount,
      host,
      say: this.say,
    });
  }

  /** Writes a line of Holdpoint's own to the command's standard error. */
  readonly say = (message: string): void => {
    const { stderr } = this.#options;
    const line = `holdpoint: ${visible(message)}\n`;
    try {
      if (typeof stderr === 'number') writeSync(stderr, line);
      else if (stderr.writable) stderr.write(line);
    } catch {
      // Whoever started the command has gone.
    }
  };

  /**
   * Resolves once the program is running, confined. If it rejects, nothing ran. The program waits for `save`, which is
   * called when the placeholders are there, so that they are no change of the command's.
   */
  async start<Saved>(save: () => Promise<Saved>): Promise<{ status: Promise<number>; saved: Saved }> {
    const { confinement, policy, calls, program, cwd, stdin, stdout, stderr } = this.#options;
    const { directories, guard, say } = this;
    await this.#underWay;
    reserveCredentialCache(guard.git, guard.repository, this.#writable);
    const hidden = hiddenPaths(directories.workspace, policy, this.#writable);
    this.#hidden = hidden.paths;
    await guard.protect(this.#hidden);
    const { git, settings, repository, privateCopy, agent } = guard;
    const shared = { directories, programs: this.#programs, writable: this.#writable, git, settings, repository };
    const words = [cwd, ...('argv' in program ? program.argv : [program.script])];
    const { plan, withSecrets, env } = makePlan({
      ...shared,
      confinement,
      policy,
      hidden,
      privateCopy,
      agent,
      words,
    });
    const sandbox = await this.#opening;
    this.#sandbox = sandbox;
    const output = new Output([stdout, stderr], sandbox.pipes);
    this.#output = output;
    try {
      const context = {
        ...shared,
        calls,
        callerInput: typeof stdin === 'number' ? new CallerInput(stdin) : undefined,
        // With the originals of the settings that it sees without their secrets.
        hidden: [...plan.hidden, ...withSecrets],
        outsidePath: (path: string) => outsidePath(path, directories.temp),
        processes: () => sandbox.processes(),
        syncGit: () => guard.syncGit(),
        onFetched: (tips: Set<string>, isOwn: boolean) => guard.versions.addFetched(tips, isOwn),
        onErrorOutput: (chunk: Buffer) => {
          this.#doorErrors = newTail(this.#doorErrors, chunk);
        },
        say,
      };
      let saved!: Saved;
      const steps = [
        async () => (saved = await save()),
        async () => (this.#doors = await openDoors(context, sandbox, this.#machinePorts)),
        // A turn later, when the snapshot has started `find`, so that the two go through the workspace side by side.
        () => nextTurn().then(() => guard.watch(protectionTest(this.#hidden, policy, this.#writable))),
      ];
      async function meanwhile(): Promise<void> {
        const running = steps.map((step) => step());
        // If one fails, the others must have ended before all is closed.
        await Promise.allSettled(running);
        await Promise.all(running);
      }
      const paths = {
        support: directories.support,
        inside: confinement.supportPath(directories),
        cwdFile: this.#cwdFile,
      };
      const stdio: Start['stdio'] = [stdin, ...output.descriptors];
      const { status } = await start(sandbox, { program, cwd, plan, env, stdio, ...paths, meanwhile });
      this.hasStarted = true;
      return { status, saved };
    } finally {
      output.handedOver();
    }
  }

  get ports(): number[] {
    return this.#doors?.ports() ?? [];
  }

  get hasProcesses(): boolean {
    return (this.#sandbox?.processes().length ?? 0) > 0;
  }

  /** Resolves when no process can write to its streams any more. */
  get outputClosed(): Promise<unknown> {
    return this.#output?.closed ?? Promise.resolve();
  }

  /** Passes on the rest of the output, explains a failure, and gives the directory in which a shell ended. */
  async afterExit(status: number): Promise<string | undefined> {
    await this.#output?.drain();
    const explanation =
      status === 0 ? undefined : explainFailure(this.#output?.tail ?? '', this.#hidden, this.#doorErrors.toString());
    if (explanation) this.say(explanation);
    const cwd = readText(this.#cwdFile)?.replace(/\n$/, '');
    remove(this.#cwdFile);
    return cwd ? outsidePath(cwd, this.directories.temp) : undefined;
  }

  /** Signals all of its processes, as a terminal does a process group. */
  signal(name: NodeJS.Signals): void {
    for (const pid of this.#sandbox?.processes() ?? []) ifPresent(() => process.kill(pid, name));
  }

  /** Asks its processes to end, and kills those that have not after `grace`. */
  async end(grace = 2 * SECOND): Promise<void> {
    if (grace > 0) this.signal('SIGTERM');
    const killAt = performance.now() + grace;
    for (; this.hasProcesses && performance.now() < killAt + 5 * SECOND; await sleep(20)) {
      if (performance.now() >= killAt) this.signal('SIGKILL');
    }
  }

  killSession(): void {
    this.#sandbox?.killSession();
  }

  /** Closes the doors and the sandbox. A process can hide from `hasProcesses`, so this comes before the last review. */
  shut(): Promise<void> {
    this.#shutting ??= this.#shut();
    return this.#shutting;
  }

  /** Shuts it, and leaves the workspace as others should find it. */
  release(): Promise<void> {
    this.#releasing ??= this.#release();
    return this.#releasing;
  }

  /** Frees all that was set up. */
  async close(): Promise<void> {
    await this.release();
    // It holds the copy of the agent's settings, which a process that hides can still change. So it may take two tries.
    ifPresent(() => remove(this.directories.control));
    remove(this.directories.control);
  }

  async #shut(): Promise<void> {
    await this.#doors?.close();
    const sandbox = await this.#opening.catch(() => undefined);
    await sandbox?.close();
  }

  async #release(): Promise<void> {
    await this.shut();
    await this.#doors?.settled();
    this.#output?.close();
    await this.guard.end(this.hasStarted).catch((error) => this.say(messageOf(error)));
  }
}
