export type { Channel, Desk, Reviewer } from '../gate/delivery/channel.js';
export { type TerminalOptions, terminal } from './terminal/terminal.js';
