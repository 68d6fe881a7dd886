// A command that is written as a list of words, as in Python, a Dockerfile or a compose file.
import { matchesOf, type NamedSecret } from './span.js';

const ITEM = /"[^"\\\n]{0,200}"|'[^'\\\n]{0,200}'/g;
const LIST = new RegExp(`\\[\\s{0,80}(?:(?:${ITEM.source}),\\s{0,80}){1,60}(?:${ITEM.source})`, 'g');
const YAML_ITEM = /(?<=^[ \t+]{0,80}- ["']?)[^\s"']{1,200}(?=["']?\r?$)/gm;
const YAML_LIST = /(?:^[ \t+]{0,80}- \S{1,202}(?:\r?\n|$)){2,60}/gm;
const FLAG = /^--?[a-zA-Z]/;
/** A shell would take any other word apart. */
const PLAIN_WORD = /^[^\s"'`;&|<>()]+$/;

interface Word {
  text: string;
  /** Where it starts in the whole text. */
  start: number;
}

function* listsIn(text: string): Iterable<Word[]> {
  for (const { 0: list, index: offset } of matchesOf(LIST, text))
    yield [...list.matchAll(ITEM)].map(({ 0: item, index }) => ({
      text: item.slice(1, -1),
      start: offset + index + 1,
    }));
  for (const { 0: list, index: offset } of matchesOf(YAML_LIST, text))
    yield [...list.matchAll(YAML_ITEM)].map(({ 0: item, index }) => ({ text: item, start: offset + index }));
}

/** The secrets that `find` sees in the words as one command line. Only one that lies within a plain word counts. */
function secretsAmong(words: Word[], find: (line: string) => NamedSecret[]): NamedSecret[] {
  const written = words.map(({ text }) => (PLAIN_WORD.test(text) ? text : '_'));
  // The space lets a list begin with a flag.
  const found = find(` ${written.join(' ')}`);
  let next = 1;
  return words.flatMap(({ text, start: place }, index) => {
    const from = next;
    next += (written[index] as string).length + 1;
    const own = written[index] === text ? found.filter(({ start, end }) => start >= from && end < next) : [];
    return own.map((secret) => ({ ...secret, start: place + secret.start - from, end: place + secret.end - from }));
  });
}

/** Secrets in the lists of a text. A list with no flag is taken for data. */
export function inLists(text: string, find: (line: string) => NamedSecret[]): NamedSecret[] {
  return [...listsIn(text)].flatMap((words) =>
    words.some((word) => FLAG.test(word.text)) ? secretsAmong(words, find) : [],
  );
}
