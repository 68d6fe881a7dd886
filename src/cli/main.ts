#!/usr/bin/env node
// Nothing is imported up front, so that a command which must start quickly can go round the parser.
const { run } = await import('./program.js');
await run(process.argv.slice(2));
