import { json } from 'node:stream/consumers';
import { openStage } from './stage.js';

const { cast, state }: any = await json(process.stdin);
await (await openStage({ ...cast, afterEffect: 'die' })).resume(state);
