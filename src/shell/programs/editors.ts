import type { Invocation } from '../invocation.js';
import type { Programs } from '../program.js';
import { sed } from './sed.js';

function awk(call: Invocation): void {
  const [script, ...files] = call.operands;
  // Telling strings and patterns from code takes a parser, so a sign counts wherever it stands.
  const text = script?.text?.replace(/\\\r?\n/g, '') ?? '@';
  const prints = text.search(/print/);
  const redirects = prints >= 0 && /\||>(?!=)/.test(text.slice(prints).replaceAll('||', ''));
  if (redirects || /system|getline|ARGV|SYMTAB|extension|@/.test(text))
    call.unclear('its script may run a command or open other files');
  // The awk of macOS skips a flag that it does not know, and takes the flag's value for the script.
  if (call.options.flags.some(({ word = '', value }) => value && /^--[^=]+$/.test(word)))
    call.unclear('on macOS the value of its long flag is the script');
  for (const file of files) {
    if (file.text?.startsWith('/inet')) call.does('network');
    if (file.text !== '-' && !/^[A-Za-z_]\w*=/.test(file.text ?? '')) call.read(file);
  }
}

export const editors: Programs = {
  'sed gsed': {
    flags: `-n,--silent,--quiet -r,-E,--regexp-extended -s,--separate -u,--unbuffered -z,--null-data --posix --sandbox
      --follow-symlinks -l,--line-length= -e,--expression= -f,--file=! -i,--in-place=?`,
    refine: sed,
  },
  'awk gawk mawk nawk': { flags: '-F,--field-separator= -v,--assign= -f,--file=!', flagsFirst: true, refine: awk },
};
