import { channelsFile } from '../channels/config/load.js';
import { readText, realPath } from './safe-files.js';

/** A channel may name its person by one of these, which are no secret and which programs need. */
const ORDINARY = /^(USER|LOGNAME|HOME|PATH)$/;

/**
 * The variables from which the channels take their values. Whoever reads or sets one may be able to answer a request.
 * The file is searched and not parsed, which would slow the start of every command.
 */
export function channelVariables(): string[] {
  const file = realPath(channelsFile());
  const text = ((file && readText(file)) || '').replace(/(^|\s)#[^'"\n]*$/gm, '');
  return (text.match(/(?<=\$\{?)[A-Za-z_]\w*/g) ?? []).filter((name) => !ORDINARY.test(name));
}
