import { peer } from '../../core/peer.js';

const load = <Module>(importing: Promise<Module>) =>
  peer('@langchain/core @langchain/langgraph', 'This adapter', importing);

export const { DynamicStructuredTool, DynamicTool, Tool } = await load(import('@langchain/core/tools'));
export const { ToolMessage } = await load(import('@langchain/core/messages'));
export const { Validator } = await load(import('@langchain/core/utils/json_schema'));
export const { Command, interrupt, isGraphBubbleUp, isGraphInterrupt, isParentCommand, ParentCommand } = await load(
  import('@langchain/langgraph'),
);
