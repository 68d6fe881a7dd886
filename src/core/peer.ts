import { HoldpointError } from './errors.js';

/** Awaits the import of an optional peer, and says how to install it if it is missing. */
export async function peer<Module>(packages: string, purpose: string, importing: Promise<Module>): Promise<Module> {
  try {
    return await importing;
  } catch (cause) {
    if ((cause as { code?: string }).code !== 'ERR_MODULE_NOT_FOUND') throw cause;
    const message = `${purpose} needs a package that is missing. Install it with: npm install ${packages}`;
    throw new HoldpointError('missing_peer', message, { cause });
  }
}
