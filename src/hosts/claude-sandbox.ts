import { type JsonObject, objectOf } from '../core/json.js';
import type { Host, HostSandbox, ReadFile } from './host.js';
import { locate } from './locate.js';

export const MANAGED = `${process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code'}/managed-settings.json`;

function sandboxIn(content: Buffer | undefined): JsonObject {
  try {
    return objectOf(objectOf(JSON.parse(String(content ?? '{}').trim())).sandbox);
  } catch {
    // Claude Code also skips a file that is broken.
    return {};
  }
}

/** Claude Code's sandbox, by its settings files. */
export function claudeSandbox(host: Host, input: JsonObject, workspace: string, read: ReadFile): HostSandbox {
  const at = (path: string) => sandboxIn(read(locate(host, path, workspace)));
  const inProject = host.files.projectHooks.map(at);
  const inOrder = [at(MANAGED), ...inProject, at(host.files.userHooks)];
  const setting = (name: string) => inOrder.find((each) => name in each)?.[name];
  if (setting('enabled') !== true) return 'off';
  if (input.dangerouslyDisableSandbox && setting('allowUnsandboxedCommands') !== false) return 'off';
  const excludes = inOrder.some(({ excludedCommands = [] }) => [excludedCommands].flat().length > 0);
  // A project's settings may have come with a clone, and can open the sandbox as wide as they like.
  const projectWidens = inProject.some((each) => Object.keys(each).some((name) => name !== 'enabled'));
  // Without `failIfUnavailable`, a sandbox that cannot start is skipped with a warning.
  return setting('failIfUnavailable') === true && !excludes && !projectWidens ? 'on' : 'partial';
}
