import { mayBeWritten } from '../sandbox/programs.js';

/**
 * Guards each file on whose word the hook leaves a command unconfined. A sandboxed command may have made, changed or
 * removed it, and the agent need not have read that. `isAsRead` compares a content with the one that decided.
 */
export async function refusePlanted(file: string, isAsRead: (content: Buffer | undefined) => boolean): Promise<void> {
  if (!mayBeWritten(file, [])) return;
  const { settledContent } = await import('../sandbox/set-aside/baseline.js');
  const settled = settledContent(file);
  // By content, since a file that comes and goes can be absent both before and after it is read.
  if (settled && isAsRead(settled.content)) return;
  throw new Error(
    `${file} has changed while a sandboxed command was running. Try again when that has ended. ` +
      'If it was killed, the user must first run `holdpoint run -- true` in its workspace.',
  );
}
