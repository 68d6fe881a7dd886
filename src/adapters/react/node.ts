// Node's entry point, which can say what to install. Bundlers take index.ts, whose imports are static.
import { peer } from '../../core/peer.js';

export const { ApprovalCard, useApprovals } = await peer('react', 'holdpoint/react', import('./index.js'));
