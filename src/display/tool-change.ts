import type { ToolChange } from '../core/pin.js';
import { maskText } from './mask.js';

export function toolChangeViewOf(change: ToolChange): ToolChange {
  const parts = change.parts.map(({ part, before, after }) => ({
    part,
    before: before && maskText(before),
    after: after && maskText(after),
  }));
  return { ...change, parts };
}
