export { type ChannelCase, type ChannelRig, channelContract } from '../channels/contract.js';
export type { Changes, EntryQuery, Reader, Row, RowQuery, Store, StoredEntry, Transaction } from '../core/store.js';
export { type StoreCase, storeContract } from '../store/contract.js';
export { createTestGate, type ScriptedAnswer, type TestGate, type TestGateOptions } from './test-gate.js';
