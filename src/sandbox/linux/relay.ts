/**
 * A program that runs in a command's network namespace, and in none of its others, so the command can neither see nor
 * signal it. It opens sockets there and hands them to the supervisor.
 */
import { connect, createServer, type Server, type Socket } from 'node:net';

export type RelayAction = { action: 'listen'; port: number } | { action: 'connect'; host: string; port: number };

export type RelayRequest = RelayAction & { id: number };

export interface RelayReply {
  id: number;
  error?: string;
}

function reply(message: RelayReply, handle?: Server | Socket, sent?: () => void): void {
  process.send?.(message, handle, undefined, sent);
}

process.on('message', (request: RelayRequest) => {
  const { id, port } = request;
  const fail = (error: Error) => reply({ id, error: error.message });
  if (request.action === 'listen') {
    const server = createServer().on('error', fail);
    server.listen(port, () => reply({ id }, server, () => server.close()));
  } else {
    const socket = connect({ host: request.host, port }).pause().on('error', fail);
    socket.on('connect', () => reply({ id }, socket));
  }
});
process.on('disconnect', () => process.exit());
