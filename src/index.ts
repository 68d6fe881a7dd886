export { HoldpointError, NotExecutedError } from './core/errors.js';
