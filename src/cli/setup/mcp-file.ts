import { dirname, join, resolve } from 'node:path';
import { configDirectory } from '../../config/directories.js';
import type { JsonObject } from '../../core/json.js';
import { objectOf } from '../../core/json.js';
import { homeDirectory } from '../../util/home.js';
import { isHoldpoint, program } from './installation.js';
import { listAt, parseSettings, prepend, put, remove } from './json-text.js';
import type { Target } from './target.js';

export interface McpClient {
  title: string;
  file: string;
  inProject?: boolean;
}

/** MCP clients that have no hooks. A coding agent's servers are left alone, because its hook sees their calls. */
export function mcpClients(): McpClient[] {
  const apps =
    process.platform === 'darwin' ? join(homeDirectory(), 'Library/Application Support') : dirname(configDirectory());
  return [
    { title: 'Claude Desktop', file: join(apps, 'Claude/claude_desktop_config.json') },
    { title: 'Windsurf', file: join(homeDirectory(), '.codeium/windsurf/mcp_config.json') },
    { title: 'VS Code', file: join(apps, 'Code/User/mcp.json') },
    { title: 'VS Code', file: resolve('.vscode/mcp.json'), inProject: true },
  ];
}

export interface Server {
  name: string;
  path: [key: string, name: string];
  /** Its command line. Empty for a server that is reached by URL. */
  words: string[];
  env: JsonObject;
  /** It is behind the gateway, whoever put it there. */
  gated: boolean;
}

export function serversIn(text: string): Server[] {
  const settings = parseSettings(text);
  return ['mcpServers', 'servers', 'mcp'].flatMap((key) =>
    Object.entries(objectOf(settings[key])).map(([name, server]): Server => {
      const { command = [], args, env } = objectOf(server);
      const words = [command, listAt(args)].flat().map(String);
      const gated = words.some((word, at) => words[at + 1] === 'mcp' && isHoldpoint(word));
      return { name, path: [key, name], words, env: objectOf(env), gated };
    }),
  );
}

/** How many words `init` put before the server's own. A gateway that was set up by hand has another form. */
function wrapping({ name, words }: Server): number {
  const [, cli = '', mcp, flag, value] = words;
  const ours = /\/cli\.c?js$/.test(cli) && isHoldpoint(cli) && mcp === 'mcp' && flag === '--name' && value === name;
  return ours ? words.indexOf('--') + 1 : 0;
}

/** Puts words before a server's own command line. */
export function wrap(text: string, { path, words }: Server, [command = '', ...args]: string[]): string {
  return put(prepend(text, [...path, 'args'], [...args, words[0] as string]), [...path, 'command'], command);
}

/** Takes so many words off the front of a server's command line. */
export function unwrap(text: string, { path, words }: Server, count: number): string {
  if (count === 0) return text;
  let rest = put(text, [...path, 'command'], words[count] ?? '');
  if (words.length === count + 1) return remove(rest, [...path, 'args']);
  for (let left = count; left > 0; left--) rest = remove(rest, [...path, 'args', 0]);
  return rest;
}

export function mcpFile({ file, title }: McpClient, shared: string[]): Target {
  const gateway = ({ name }: Server) => [...program(), 'mcp', '--name', name, ...shared, '--'];
  const needsGateway = ({ words, gated }: Server) => words.length > 0 && !gated;
  const isOutdated = (server: Server) =>
    wrapping(server) > 0 && gateway(server).some((word, at) => word !== server.words[at]);

  return {
    file,
    title,
    hasHoldpoint: (text) => serversIn(text).some(wrapping),
    isCurrent: (text) => !serversIn(text).some((server) => needsGateway(server) || isOutdated(server)),
    add: (text) =>
      serversIn(text)
        .filter(needsGateway)
        .reduce((rest, server) => wrap(rest, server, gateway(server)), text),
    strip: (text) => serversIn(text).reduce((rest, server) => unwrap(rest, server, wrapping(server)), text),
  };
}
