import { peer } from '../../core/peer.js';

const core = <Module>(importing: Promise<Module>) => peer('@langchain/core', 'This adapter', importing);

export const { DynamicStructuredTool, DynamicTool, Tool } = await core(import('@langchain/core/tools'));
export const { ToolMessage } = await core(import('@langchain/core/messages'));
export const { Validator } = await core(import('@langchain/core/utils/json_schema'));
export const { Command, interrupt, isGraphBubbleUp, isGraphInterrupt, isParentCommand, ParentCommand } = await peer(
  '@langchain/langgraph',
  'This adapter',
  import('@langchain/langgraph'),
);
