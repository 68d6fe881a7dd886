import { privateKeys } from './private-keys.js';
import { afterLead, matchAt, matchesOf, type Span } from './span.js';
import { urlPasswords } from './urls/passwords.js';

// Counted repeats have an upper bound, because an endless one overflows the stack on megabytes.
const TOKENS = [
  /(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|gsk_|xai-|r8_|dop_v1_|shp(?:at|ss|ca)_|lin_api_|ntn_)(?![a-z_-]{12})[\w-]{16,999}/,
  /(?:gh[pousr]_|glpat-|npm_|hf_)[A-Za-z\d]{20,999}/,
  /sk-(?:ant-|proj-)[\w-]{8,999}|sk-(?=[\w-]{0,40}[A-Za-z\d]{16})[\w-]+/,
  /(?:[sr]k_(?:live|test)_|whsec_)[A-Za-z\d+/=]{8,999}/,
  /(?:xox[abeprs]|xapp)-[A-Za-z\d-]{10,999}/,
  /hpt_[\da-f]{64}/,
  /(?:AKIA|ASIA)[A-Z\d]{16}(?![A-Za-z\d])/,
  /AIza[\w-]{30,999}|ya29\.[\w-]{20,999}|GOCSPX-[\w-]{20,999}/,
  /pypi-AgE[\w-]{20,999}|hvs\.[\w-]{24,999}|AGE-SECRET-KEY-1[A-Z\d]{20,999}|SG\.[\w-]{20,24}\.[\w-]{30,999}/,
  /(?:bot)?\d{8,10}:AA[\w-]{30,999}/,
  /eyJ[\w-]{8,9999}\.eyJ[\w-]+\.(?![a-z]{2,12}(?![\w-]))[\w-]*/,
];
const TOKEN = new RegExp(
  `(?:(?<![\\w-])|(?<=\\\\[nrt]|%[23][0AD]))(?:${TOKENS.map(({ source }) => source).join('|')})`,
  'g',
);
const REST_OF_TOKEN = /[\w+/=-]*/y;
const REST_OF_DOMAIN = /(?:\.[a-z]{2,3})?\.[a-z]{2,12}(?![\w.-])/y;

function* tokens(text: string): Iterable<Span> {
  for (const { 0: token, index: start } of matchesOf(TOKEN, text)) {
    const end =
      start + token.length + (token.length > 999 ? matchAt(REST_OF_TOKEN, text, start + token.length).length : 0);
    // Anyone can register a domain or a mailbox whose name has a token's shape.
    const isMailbox = text[end] === '@' && !/[/:]/.test(text[start - 1] ?? '');
    if (!isMailbox && !matchAt(REST_OF_DOMAIN, text, end)) yield { start, end };
  }
}

const WEBHOOK =
  /(https:\/\/(?:hooks\.slack\.com\/services\/\w{1,20}\/\w{1,20}|discord(?:app)?\.com\/api\/webhooks\/\d{1,24})\/)[\w-]{16,999}/g;
/** A line of `.pgpass`, from the port after its host. The password has no dot here, so it cannot lead to another directory. */
const PGPASS =
  /(:(?<=(?:^|[\s"'])[\w.*-]{1,200}:)(?:[56]43\d|\*)(?::[a-z*][\w.-]{0,100}){2}:)[\w!@#%^+=/-]{4,200}(?![^\s"'\\])/g;

/** The secrets that are known by their own look, whatever they are called. */
export function shapedSecrets(text: string): Span[] {
  return [...tokens(text), ...afterLead(WEBHOOK, text), ...urlPasswords(text), ...privateKeys(text)];
}

/** Apart from those, so that `holdpoint/client` need not carry it. */
export const inPgpassLines = (text: string): Span[] => [...afterLead(PGPASS, text)];
