import { peer } from '../../core/peer.js';

const load = <Module>(importing: Promise<Module>) => peer('@openai/agents', 'This adapter', importing);

export const sdk: typeof import('@openai/agents-core') = await load(import('@openai/agents-core'));

/** A tool's schema is not among its properties. The SDK's own runners reach it through this entry point. */
export const runners = await load(import('@openai/agents-core/utils/internal'));
