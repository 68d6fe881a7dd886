import { type Stats, statSync } from 'node:fs';

export const fileId = ({ dev, ino }: Stats): string => `${dev}:${ino}`;

export const isNullDevice = (stats: Stats): boolean =>
  stats.isCharacterDevice() && stats.rdev === statSync('/dev/null').rdev;
