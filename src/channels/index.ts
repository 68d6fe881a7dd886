export { DeliveryError } from '../gate/delivery/attempt.js';
export type {
  Attempt,
  Channel,
  Desk,
  DurableDesk,
  EventChannel,
  LocalChannel,
  RequestChannel,
  Reviewer,
  Routing,
} from '../gate/delivery/channel.js';
export { loadChannels } from './config/load.js';
export { type TerminalOptions, terminal } from './terminal/terminal.js';
export { type WebhookOptions, webhook } from './webhook/webhook.js';
