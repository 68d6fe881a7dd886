import { json } from 'node:stream/consumers';
import { openStage } from './stage.mjs';

const { cast, state } = await json(process.stdin);
await (await openStage({ ...cast, afterEffect: 'die' })).resume(state);
