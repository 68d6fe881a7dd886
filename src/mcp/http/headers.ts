import type { IncomingHttpHeaders } from 'node:http';
import type { Json } from '../../core/json.js';
import { objectOf } from '../../core/json.js';
import { type Message, paramsOf, statelessVersionOf } from '../message.js';

export const SESSION_HEADER = 'mcp-session-id';
export const VERSION_HEADER = 'mcp-protocol-version';

/** These describe one hop, or the bytes of one body. */
const NOT_PASSED = new Set([
  'accept-encoding',
  'connection',
  'content-encoding',
  'content-length',
  'expect',
  'host',
  'keep-alive',
  // A client that followed it would send its own call straight to the server.
  'location',
  'origin',
  'proxy-authenticate',
  'proxy-authorization',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
]);

/** The parameter that `Mcp-Name` repeats. */
const NAMED_BY = new Map([
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
  ['resources/read', 'uri'],
  ['tasks/get', 'taskId'],
  ['tasks/update', 'taskId'],
  ['tasks/cancel', 'taskId'],
]);

const WRAPPED = /^=\?base64\?((?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?)\?=$/;

function encoded(value: string): string {
  const plain = /^[!-~]([ -~]*[!-~])?$/.test(value) && !value.startsWith('=?base64?');
  return plain ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`;
}

function decoded(value: string): string {
  const base64 = WRAPPED.exec(value)?.[1];
  return base64 === undefined ? value : Buffer.from(base64, 'base64').toString();
}

export function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !NOT_PASSED.has(name)));
}

type Mirrored = [header: string, value: string | number | boolean];

function mirroredArguments(schema: Json | undefined, value: Json | undefined): Mirrored[] {
  const { properties, 'x-mcp-header': name } = objectOf(schema);
  if (value === undefined || value === null) return [];
  if (typeof value !== 'object') return typeof name === 'string' ? [[`mcp-param-${name.toLowerCase()}`, value]] : [];
  return Object.entries(objectOf(value)).flatMap(([key, inner]) => mirroredArguments(objectOf(properties)[key], inner));
}

function mirrored(message: Message, inputSchema: Json | undefined): Mirrored[] {
  const { method } = message.body;
  if (typeof method !== 'string') return [];
  const params = paramsOf(message);
  const name = params[NAMED_BY.get(method) ?? ''];
  const named: Mirrored[] = typeof name === 'string' ? [['mcp-name', name]] : [];
  return [['mcp-method', method], ...named, ...mirroredArguments(inputSchema, params.arguments)];
}

/** From 2026-07-28, headers repeat parts of the body. They are made from the body that is sent, edits included. */
export function mirrorHeaders(message: Message, inputSchema: Json | undefined): IncomingHttpHeaders {
  const version = statelessVersionOf(message);
  if (version === undefined) return {};
  const pairs: Mirrored[] = [[VERSION_HEADER, version], ...mirrored(message, inputSchema)];
  return Object.fromEntries(pairs.map(([header, value]) => [header, encoded(String(value))]));
}

/** A client's headers, less those that only its own body could vouch for. */
export function withoutMirrors(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !/^mcp-(method$|name$|param-)/.test(name)));
}

/** The header that is missing, or that says something else than the body does. */
export function mismatchedHeader(
  message: Message,
  headers: IncomingHttpHeaders,
  inputSchema?: Json,
): string | undefined {
  const version = statelessVersionOf(message);
  const required = version !== undefined && message.body.id !== undefined;
  if (required && headers[VERSION_HEADER] !== version) return VERSION_HEADER;
  return mirrored(message, inputSchema).find(([header, value]) => {
    const given = headers[header];
    if (typeof given !== 'string') return required;
    return typeof value === 'number' ? Number(decoded(given)) !== value : decoded(given) !== String(value);
  })?.[0];
}
