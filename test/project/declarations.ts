import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseSync } from 'rolldown/utils';

/** What a declaration file declares, and what it takes from other files, by name. */
function read(path: string) {
  const text = readFileSync(path, 'utf8');
  const declared = new Map<string, string>();
  const taken = new Map<string, [path: string, name: string]>();
  const exported = new Set<string>();
  let byDefault: string | undefined;
  for (const node of parseSync(path, text).program.body as any[]) {
    const isExport = node.type.startsWith('Export');
    for (const { imported, local, exported: as } of node.specifiers ?? []) {
      if (isExport) exported.add(as.name);
      if (!node.source?.value.startsWith('.')) continue;
      const source = join(dirname(path), node.source.value.replace(/\.js$/, '.d.ts'));
      taken.set((as ?? local).name, [source, (imported ?? local).name]);
    }
    const declaration = node.declaration ?? node;
    const name = (declaration.id ?? declaration.declarations?.[0].id)?.name;
    if (!name) continue;
    declared.set(name, (declared.get(name) ?? '') + text.slice(declaration.start, declaration.end));
    if (isExport) exported.add(name);
    if (node.type === 'ExportDefaultDeclaration') byDefault = name;
  }
  return { declared, taken, exported, byDefault };
}

/** Each entry point's exports, and then every declaration that they reach. */
export function reportOf(entryPoints: [subpath: string, path: string][]): string {
  const reached = new Map<string, string>();

  function reach(path: string, name: string) {
    const { declared, taken } = read(path);
    const text = declared.get(name);
    if (taken.has(name)) reach(...taken.get(name));
    if (!text || reached.has(`${name} ${path}`)) return;
    reached.set(`${name} ${path}`, text.replace(/^declare /, ''));
    const code = text.replace(/'[^']*'|"[^"]*"|\w+\??(?=[:(])/g, '');
    for (const word of new Set(code.match(/\w+/g))) if (declared.has(word) || taken.has(word)) reach(path, word);
  }

  const lists = entryPoints.map(([subpath, path]) => {
    const { exported, byDefault } = read(path);
    const names = [...exported].sort();
    for (const name of names) reach(path, name);
    return `// ${subpath}\n${names.map((name) => `//   ${name === byDefault ? `default (${name})` : name}\n`).join('')}`;
  });
  return `${[...lists, ...[...reached.keys()].sort().map((key) => reached.get(key))].join('\n')}\n`;
}
