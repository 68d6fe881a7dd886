export type { Role, TokenView } from '../core/token.js';
export type { JwtOptions } from './jwt.js';
export { createServer, type Server, type ServerOptions } from './server.js';
export type { TokenRequest } from './token-desk.js';
