import { statSync } from 'node:fs';

/** The directory of the built package, which holds the programs that the sandbox starts. */
export const installDirectory = (): string => import.meta.dirname;

/** It changes with each upgrade or build, which may find secrets that the last did not. */
export const installedAt = (): number => statSync(installDirectory()).ctimeMs;
