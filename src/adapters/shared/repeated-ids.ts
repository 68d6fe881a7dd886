/** What `settle` adds to a call's id to keep it unique in a history. */
export const REPEAT_SUFFIX = /_hp\d+$/;

/**
 * The step of a call, given the ids of the results that its history holds. Some providers restart their ids in each
 * response, so the step counts the earlier uses of this id. A replay of the same history gives the same step.
 */
export function stepAfter(answered: readonly (string | undefined)[], callId: string | undefined): string | undefined {
  const uses = answered.filter(
    (id) => id !== undefined && (id === callId || id.replace(REPEAT_SUFFIX, '') === callId),
  ).length;
  return uses === 0 ? undefined : String(uses + 1);
}
