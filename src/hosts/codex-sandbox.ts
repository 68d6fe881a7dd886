import { type JsonObject, objectOf } from '../core/json.js';
import type { HostSandbox, ReadFile } from './host.js';

/** The sandbox policy of the latest turn in a transcript, which has one JSON object to a line. */
function latestPolicy(bytes: Buffer): JsonObject | undefined {
  try {
    // A tool's arguments or result can hold the same words, deeper in a line.
    for (let start = bytes.length; start > 0; ) {
      const at = bytes.lastIndexOf('"type":"turn_context"', start - 1);
      if (at < 0) break;
      start = bytes.lastIndexOf('\n', at) + 1;
      const { type, payload } = objectOf(JSON.parse(bytes.toString('utf8', start, bytes.indexOf('\n', at))));
      if (type === 'turn_context') return objectOf(objectOf(payload).sandbox_policy);
    }
    return undefined;
  } catch {
    return undefined;
  }
}

/** `permission_mode` says only whether Codex's prompts are on, so its transcript is read for the sandbox. */
export function codexSandbox(
  { transcript_path: file, permission_mode: mode }: JsonObject,
  read: ReadFile,
): HostSandbox {
  const transcript = typeof file === 'string' ? read(file) : undefined;
  const policy = transcript && latestPolicy(transcript);
  if (!policy?.type) return mode === 'bypassPermissions' ? 'off' : 'partial';
  if (policy.type === 'danger-full-access') return 'off';
  const confines = policy.type === 'read-only' || policy.type === 'workspace-write';
  return confines && !policy.network_access ? 'on' : 'partial';
}
