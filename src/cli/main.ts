#!/usr/bin/env node
// Nothing is imported up front, so that a command which must start quickly can go round the parser.
const args = process.argv.slice(2);

if (args[0] === 'hook' && !args.includes('--help') && !args.includes('-h')) {
  try {
    const { createRequire } = await import('node:module');
    const { runHook }: typeof import('./hook.js') = createRequire(import.meta.url)('./hook/hook.cjs');
    await runHook(args);
  } catch (error) {
    // Node's own exit code would let the agent's tool run. This one blocks it.
    console.error(`holdpoint: The hook could not start: ${error}`);
    process.exit(2);
  }
} else {
  const { run } = await import('./program.js');
  await run(args);
}
