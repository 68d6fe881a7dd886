export { passAnswer, type Sender } from './pass-answer.js';
export { type Resumption, readyToResume } from './resumption.js';
export type { ChatAnswer, ChatReply } from './wire.js';
