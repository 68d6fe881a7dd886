// What the words of any command say about whether it is given a secret.
import { AMONG_OPERANDS } from '../command.js';
import { either, inOrder } from '../patterns.js';

/** Words that say that a command handles a secret, in a subcommand, a flag or a program's name. */
export const NAMES_SECRET = new RegExp(
  either(
    /pass(?:w|ph|code|\b)|pwd?\b|psk|\bpin\b/,
    /secret|token|cred|licen[cs]e|key(?:s?\b|chain|store|ring)/,
    /(?<!o)auth(?!or\b)|log-?[io]n|sign-?in|unlock|unseal|crypt(?!setup)/,
  ),
  'i',
);
const NAMES_ACCOUNT = /user|account|admin|connect|join|register|wifi|vpn|\s-[uUhH]\s|--(?:host|server)/i;
const VERB = either(
  /rm|del|delete|remove|destroy|drop|purge|forget/,
  /revoke|rotate|disable|expire|kill|stop|cancel/,
  /get|show|describe|inspect|list|attach|generic/,
);
/** What follows such a verb is what it acts on. */
export const NAMES_TARGET = inOrder([/[\s:-]/, VERB, /(?![^\s:-])/], 'i');
const TEXT_TOOL = either(
  /[ef]?grep|rg|ag|sed|awk|jq|yq|diff|head|tail|wc|sort|uniq|cut|tr/,
  /git|gpg2?|apt-key|go|cargo|pytest|jest|vitest/,
  /echo|printf|test|ls|cd|mkdir|touch|pwsh|powershell(?:\.exe)?/,
  /xxd|od|base\d\d|(?:md5|sha\d*)sum/,
);
/** These take patterns, code, revisions, key ids and text, and no secrets. */
const TAKES_TEXT = inOrder([/(?:^|[\s/(])/, TEXT_TOOL, /(?:\s|$)/], 'i');
const LAUNCH_FLAGS = '(?: -[ugilpoFJ] [^\\s-]\\S*| -\\w+)*';
/** The next word is a program, a host or a here-string. */
export const BEFORE_NON_ARGUMENT = new RegExp(
  `(?:^|\\s)(?:(?:<<<|sudo|nohup|npx|bunx|uvx|(?:ba|z)?sh|python[\\d.]*|node|ssh)${LAUNCH_FLAGS}|ssh${LAUNCH_FLAGS} [^\\s-]\\S*) +$`,
);
/** A program and its arguments, as against a line of code or of a table. */
export const IS_COMMAND = inOrder([
  /^\s*(?:[$>] |-? ?(?:run|command): |RUN )?/, // A prompt, or what leads a command in CI or a Dockerfile.
  /(?:\w+=\S* +)*/, // Variables.
  /[a-z./~][\w./~+-]*/, // The program.
  /(?: +(?![=:{(])[^\s(){}]+)* *$/, // Its arguments.
]);
export const PIPES_TO_CODE =
  /(?<!--)\beval\s|\|\s{0,9}(?:sudo )?(?:xargs|(?:ba|z|da)?sh|python[\d.]*|node|perl|ruby)\b/;

export const mayHoldSecret = (command: string) => !TAKES_TEXT.test(command) && !AMONG_OPERANDS.test(command);

/** Whether the word after this is an argument that names no program, host or thing to act on. */
export const mayTakeSecret = (command: string) =>
  mayHoldSecret(command) && !BEFORE_NON_ARGUMENT.test(command) && !NAMES_TARGET.test(command);

export const speaksOfLogin = (command: string) => NAMES_SECRET.test(command) || NAMES_ACCOUNT.test(command);
