import type { Command } from 'commander';
import { HoldpointError } from '../core/errors.js';
import type { TokenView } from '../core/token.js';
import { isLoopback } from '../server/hosts.js';
import type { JwtOptions } from '../server/jwt.js';
import { actorOf } from './open.js';
import { nonEmpty, optionsOf, portNumber, type SharedOptions, wholeNumber } from './options.js';
import { print, printError, printJson } from './output.js';

interface ServeOptions extends SharedOptions {
  port?: number;
  host?: string;
  publicUrl?: string;
  jwt?: string;
  rateLimit?: number;
  signIn?: boolean;
}

async function jwtOptionsIn(file: string): Promise<JwtOptions> {
  const { readSettingsFile } = await import('../config/settings-file.js');
  const { jwtSchema } = await import('../server/jwt.js');
  return readSettingsFile(file, 'JWT settings file', jwtSchema).settings;
}

/** A link is a credential in a log, so one is printed only on the first start, or when nobody else could get in. */
function needsLink(tokens: TokenView[]): boolean {
  const letsReviewerIn = ({ kind, role, status }: TokenView) =>
    status === 'active' && kind !== 'link' && (role === 'reviewer' || role === 'admin');
  return !tokens.some(({ kind }) => kind === 'link') || !tokens.some(letsReviewerIn);
}

/** After the first signal, a second ends the process at once. */
function interruption(): Promise<void> {
  return new Promise((resolve) => {
    const stop = () => {
      process.off('SIGINT', stop).off('SIGTERM', stop);
      resolve();
    };
    process.on('SIGINT', stop).on('SIGTERM', stop);
  });
}

async function serve(options: ServeOptions): Promise<void> {
  const { store, policy, port, host, publicUrl, rateLimit } = options;
  if (options.namespace !== undefined) {
    throw new HoldpointError('misuse', 'A server serves every namespace. Give --namespace to `token create` instead.');
  }
  const jwt = options.jwt === undefined ? undefined : await jwtOptionsIn(options.jwt);
  const { createServer } = await import('../server/server.js');
  const channels = await (await import('../channels/config/load.js')).loadChannels();
  const server = await createServer({ channels, store, policy, publicUrl, jwt, rateLimit });
  try {
    const url = await server.listen({ port, host });
    const interrupted = interruption();
    const wantsLink = options.signIn || (!jwt && needsLink(await server.tokens.list()));
    const signIn = wantsLink ? await server.signInLink({ name: actorOf(options).name }) : undefined;
    if (options.json) printJson({ url, signIn });
    else print(`Holdpoint is listening on ${url}${signIn ? `\nSign in, once and within the hour: ${signIn}` : ''}`);
    if (host !== undefined && !isLoopback(host) && !publicUrl?.startsWith('https:')) {
      printError('Tokens will cross the network unencrypted. Put TLS in front, and name it with --public-url.');
    }
    await interrupted;
  } finally {
    await server.close();
  }
}

export function addServeCommand(program: Command): void {
  program
    .command('serve')
    .description('serve the inbox and the HTTP API')
    .option('--port <number>', 'the port, or 0 for any that is free (default: 7420)', portNumber)
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1)', nonEmpty)
    .option('--public-url <url>', 'where people reach it, if by a name or through a proxy', nonEmpty)
    .option('--jwt <file>', "also accept an identity provider's JWTs, as this YAML file says", nonEmpty)
    .option('--rate-limit <count>', 'requests a second for each token (default: 2000)', wholeNumber)
    .option('--sign-in', 'print a new one-time sign-in link')
    .action((_, command) => serve(optionsOf(command)));
}
