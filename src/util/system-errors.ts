export const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? '';

export const hasCode = (error: unknown, ...codes: string[]): boolean => codes.includes(codeOf(error));

/** The result of a look at something that may have gone, or be out of reach. */
export function ifPresent<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES', 'EPERM', 'ESRCH', 'ENAMETOOLONG')) return undefined;
    throw error;
  }
}
