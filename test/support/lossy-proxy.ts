import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export type Fault = 'none' | 'drop request' | 'drop reply' | 'cut reply' | 'bad gateway' | 'repeat' | 'stall';

function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

/** Spoils two requests in five, but no more than two in a row to one route, so that tests with short waits still pass. */
export function randomFaults(seed: number): (path: string) => Fault {
  const faults: Fault[] = ['drop request', 'drop reply', 'drop reply', 'cut reply', 'bad gateway', 'repeat', 'repeat'];
  const random = seeded(seed);
  const streaks = new Map<string, number>();
  return (path) => {
    const streak = streaks.get(path) ?? 0;
    const spoils = random() < 0.4 && streak < 2;
    streaks.set(path, spoils ? streak + 1 : 0);
    return spoils ? (faults[Math.floor(random() * faults.length)] as Fault) : 'none';
  };
}

/** Each chunk of a stream is sent twice, or the stream is cut after its first entry, or nothing of it comes through. */
function relayStream(reply: IncomingMessage, response: ServerResponse, fault: Fault): void {
  response.writeHead(reply.statusCode as number, reply.headers).flushHeaders();
  response.on('close', () => reply.destroy());
  reply.on('close', () => response.destroy()).on('error', () => {});
  reply.on('data', (chunk: Buffer) => {
    if (fault === 'stall') return;
    if (fault !== 'none' && fault !== 'repeat' && chunk.includes('data:')) return void response.destroy();
    response.write(chunk);
    if (fault === 'repeat' && /^data:.*\n\n$/s.test(chunk.toString())) response.write(chunk);
  });
}

/** A proxy on loopback that does to each request what `faultFor` says. */
export async function lossyProxy(target: string, faultFor: (path: string) => Fault): Promise<string> {
  async function relay(incoming: IncomingMessage, response: ServerResponse) {
    const { method, headers, url = '/' } = incoming;
    const body = await buffer(incoming);
    const forward = async () => {
      const sent = request(target + url, { method, headers, agent: false }).on('error', () => {});
      return (await once(sent.end(body), 'response'))[0] as IncomingMessage;
    };
    const fault = faultFor(url.split('?')[0] as string);
    if (fault === 'drop request') return response.destroy();
    if (url.startsWith('/v1/events')) return relayStream(await forward(), response, fault);

    if (fault === 'repeat') await buffer(await forward());
    const reply = await forward();
    const bytes = await buffer(reply);
    if (fault === 'drop reply') return response.destroy();
    if (fault === 'bad gateway') return response.writeHead(502).end('<h1>Bad Gateway</h1>');
    response.writeHead(reply.statusCode as number, { ...reply.headers, connection: 'keep-alive' });
    if (fault === 'cut reply') response.write(bytes.subarray(0, bytes.length >> 1), () => response.destroy());
    else response.end(bytes);
  }

  const proxy = createServer((incoming, response) => relay(incoming, response).catch(() => response.destroy()));
  onTestFinished(() => proxy.close().closeAllConnections());
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
}
