import { useLayoutEffect, useState } from 'preact/hooks';

/** A value that lives outside the components that draw it. */
export class Cell<Value> {
  value: Value;
  readonly listeners = new Set<() => void>();

  constructor(value: Value) {
    this.value = value;
  }

  set(value: Value): void {
    this.value = value;
    for (const listener of this.listeners) listener();
  }
}

export function useCell<Value>(cell: Cell<Value>): Value {
  const [, setDrawn] = useState(cell.value);
  useLayoutEffect(() => {
    const redraw = () => setDrawn(cell.value);
    cell.listeners.add(redraw);
    return () => cell.listeners.delete(redraw);
  }, [cell]);
  return cell.value;
}
