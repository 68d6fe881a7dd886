export type { Role, TokenRequest, TokenView } from '../core/token.js';
export type { JwtOptions } from './jwt.js';
export { createServer, type Server, type ServerOptions } from './server.js';
