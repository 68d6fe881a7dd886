import { peer } from '../shared/peer.js';

const INSTALL = '@langchain/core @langchain/langgraph';

export const { DynamicStructuredTool, DynamicTool, Tool } = await peer(INSTALL, import('@langchain/core/tools'));
export const { ToolMessage } = await peer(INSTALL, import('@langchain/core/messages'));
export const { Validator } = await peer(INSTALL, import('@langchain/core/utils/json_schema'));
export const { Command, interrupt, isGraphBubbleUp, isGraphInterrupt, isParentCommand, ParentCommand } = await peer(
  INSTALL,
  import('@langchain/langgraph'),
);
