import type { OutsideFacts } from '../../../core/sandbox.js';
import type { StrictArguments, StrictForms } from '../strict-flags.js';

export type Check = (read: StrictArguments, argv: readonly string[], facts: OutsideFacts) => boolean;

/** `hasText` marks a form whose operands are not names. */
export type QuietForms = StrictForms<{ check?: Check; hasText?: true }>;

export const noOperands: Check = ({ operands }) => operands.length === 0;
