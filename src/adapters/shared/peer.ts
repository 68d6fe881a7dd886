import { HoldpointError } from '../../core/errors.js';

/** A framework's module, or an error that says how to install it. */
export async function peer<Module>(packages: string, loading: Promise<Module>): Promise<Module> {
  try {
    return await loading;
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'ERR_MODULE_NOT_FOUND') throw cause;
    throw new HoldpointError('missing_peer', `This adapter needs a package that is missing: npm install ${packages}`, {
      cause,
    });
  }
}
