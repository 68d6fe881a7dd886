import { expect, test } from 'vitest';
import { namespaceOfCommand } from './namespace.js';

test.each([
  ['npx -y @modelcontextprotocol/server-filesystem@1.2.3 /srv', 'server-filesystem'],
  ['/usr/bin/node /opt/mail/dist/index.js', 'mail'],
  ['uvx mcp-server-git --token s3cret', 'mcp-server-git'],
  ['python3 -m weather', 'weather'],
  ['node index.js', 'mcp'],
])('%s is named after its server', (command, label) => {
  expect(namespaceOfCommand(command.split(' '))).toMatch(new RegExp(`^${label}-[0-9a-f]{8}$`));
});

test('other arguments give another namespace', () => {
  expect(namespaceOfCommand(['db', 'staging'])).not.toBe(namespaceOfCommand(['db', 'production']));
  expect(namespaceOfCommand(['db', 'staging'])).toBe(namespaceOfCommand(['db', 'staging']));
});
