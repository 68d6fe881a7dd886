import { createHmac, timingSafeEqual } from 'node:crypto';
import { MINUTE, SECOND } from '../../core/duration.js';

const TOLERANCE = 5 * MINUTE;

export function isSignedBySlack(headers: Headers, body: string, secret: string): boolean {
  const timestamp = headers.get('x-slack-request-timestamp') ?? '';
  const given = Buffer.from(headers.get('x-slack-signature') ?? '');
  const right = Buffer.from(`v0=${createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest('hex')}`);
  const isRecent = Math.abs(Date.now() - Number(timestamp) * SECOND) <= TOLERANCE;
  return isRecent && given.length === right.length && timingSafeEqual(given, right);
}
