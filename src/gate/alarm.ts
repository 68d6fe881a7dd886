export const LONGEST_TIMER = 2 ** 31 - 1;

/** Lets one sleeper be woken early. A ring that comes between two sleeps ends the next at once. */
export class Alarm {
  #rung = false;
  #wake: (() => void) | undefined;

  readonly ring = (): void => {
    this.#rung = true;
    this.#wake?.();
  };

  /** Resolves with whether it was rung. */
  async sleep(milliseconds: number, { keepAlive = true } = {}): Promise<boolean> {
    if (!this.#rung) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        timer = setTimeout(resolve, Math.min(Math.max(milliseconds, 1), LONGEST_TIMER));
        if (!keepAlive) timer.unref();
      });
      clearTimeout(timer);
      this.#wake = undefined;
    }
    const rung = this.#rung;
    this.#rung = false;
    return rung;
  }
}
