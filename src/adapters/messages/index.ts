export { type MessageFormat, type SettleOptions, settleMessages } from './settle.js';
