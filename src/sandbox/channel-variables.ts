import { channelsFile } from '../channels/config/load.js';
import { readText, realPath } from './safe-files.js';

/** A channel may name its person by one of these, which are no secret and which programs need. */
const ORDINARY = /^(USER|LOGNAME|HOME|PATH)$/;

/** The channels file without its comments. It is searched and not parsed, which would slow the start of every command. */
export function channelsText(): string {
  const file = realPath(channelsFile());
  return ((file && readText(file)) || '').replace(/(^|\s)#[^'"\n]*$/gm, '');
}

/** The variables from which the channels take their values. Whoever reads or sets one may be able to answer a request. */
export function channelVariables(): string[] {
  return (channelsText().match(/(?<=\$\{?)[A-Za-z_]\w*/g) ?? []).filter((name) => !ORDINARY.test(name));
}
