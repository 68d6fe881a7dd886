import { dirname } from 'node:path';
import { digestOf, type OwnRules } from '../../../hooks/own-rules.js';
import { MANAGED } from '../../../hosts/claude-sandbox.js';
import { HOSTS, type HostName } from '../../../hosts/index.js';
import { locate } from '../../../hosts/locate.js';
import { stampOf } from '../../../policy/load.js';
import { convert } from './convert.js';
import { filesAt, READERS, sourcesOf } from './gather.js';

/** An agent's asks and denies of certain commands. One for every command needs no help, since it meets the wrapper too. */
export async function restrictionsOf(name: HostName, project: string): Promise<OwnRules> {
  const readers = { ...READERS[name] };
  const ofClaude = readers['.claude/settings.json'];
  if (ofClaude) readers[MANAGED] = ofClaude;
  const places = Object.keys(readers)
    .map((path) => locate(HOSTS[name], path, project))
    .flatMap((path) => (path.includes('/*.') ? [dirname(path), ...filesAt(path)] : path));
  const stamps = places.map((path): [string, string] => [path, stampOf(path)]);
  const digests = new Map<string, string>();
  for (const [path, read] of Object.entries(readers)) {
    readers[path] = (text, origin) => {
      digests.set(origin.file, digestOf(text));
      return read(text, origin);
    };
  }
  const rules = (await convert(sourcesOf(name, project, readers))).flatMap(({ text, file, decision, matcher }) =>
    decision !== 'allow' && (matcher?.command || (matcher?.tool === 'shell' && matcher.when))
      ? { name: `${text}, in ${file}`, file, digest: digests.get(file), decision, matcher }
      : [],
  );
  return { rules, stamps };
}
