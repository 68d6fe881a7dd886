export { analyseShell } from './analyse.js';
export { matchesCommand } from './pattern.js';
export { checkCommandPattern, parseCommandPattern } from './pattern-text.js';
