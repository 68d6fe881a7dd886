import { peer } from '../shared/peer.js';

const INSTALL = '@openai/agents';

export const sdk = await peer(INSTALL, import('@openai/agents-core'));

/** A tool's schema is not among its properties. The SDK's own runners reach it through this entry point. */
export const runners = await peer(INSTALL, import('@openai/agents-core/utils/internal'));
