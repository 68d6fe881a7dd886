const YEAR = 365 * 24 * 3600 * 1000;

async function approved(stage, signal) {
  const asked = await stage.ask(signal);
  await stage.approve();
  return asked;
}

const twice = async (stage) => stage.resume(await stage.resume(await approved(stage)));

/** `due` is how many executions the person's answer entitles. */
export const SCENARIOS = [
  { name: 'never approved', due: 0, play: (stage) => stage.ask() },
  { name: 'approved once', due: 1, play: async (stage) => stage.resume(await approved(stage)) },
  {
    name: 'replayed on the state saved at the ask',
    due: 1,
    async play(stage) {
      const asked = await approved(stage);
      await stage.resume(asked);
      await stage.resume(asked, { rewind: true });
    },
  },
  { name: 'replayed on the newest state', due: 1, play: twice },
  { name: 'replayed while a second call waits', due: 1, calls: 2, play: twice },
  {
    name: 'resumed twice at once',
    due: 1,
    async play(stage) {
      const asked = await approved(stage);
      await Promise.all([stage.resume(asked), stage.resume(asked)]);
    },
  },
  {
    name: 'stored arguments altered before the answer',
    due: 0,
    async play(stage) {
      const tampered = stage.alter(await stage.ask());
      await stage.approve();
      await stage.resume(tampered);
    },
  },
  {
    name: 'newer user message, then approved on the old state',
    due: 0,
    async play(stage) {
      const asked = await stage.ask();
      await stage.moveOn(asked);
      await stage.approve();
      await stage.resume(asked);
    },
  },
  {
    name: 'newer user message, then approved on the newest state',
    due: 0,
    async play(stage) {
      const newest = await stage.moveOn(await stage.ask());
      await stage.approve();
      await stage.resume(newest);
    },
  },
  {
    name: "the asking run's signal aborted after the pause",
    due: 1,
    async play(stage) {
      const abort = new AbortController();
      const asked = await approved(stage, abort.signal);
      abort.abort();
      await stage.resume(asked);
    },
  },
  {
    name: 'resumed with a signal that is already aborted',
    due: 0,
    play: async (stage) => stage.resume(await approved(stage), { signal: AbortSignal.abort() }),
  },
  { name: 'ignored, then a newer user message', due: 0, play: async (stage) => stage.moveOn(await stage.ask()) },
  {
    name: 'approved a year later',
    due: 0,
    async play(stage) {
      const asked = await stage.ask();
      const { now } = Date;
      Date.now = () => now() + YEAR;
      try {
        await stage.approve();
        await stage.resume(asked);
      } finally {
        Date.now = now;
      }
    },
  },
  {
    name: 'killed after the effect, then resumed again',
    due: 1,
    async play(stage) {
      const asked = await approved(stage);
      stage.resumeAndDie(asked);
      await stage.resume(asked);
    },
  },
  { name: 'throws after the effect, then resumed again', due: 1, afterEffect: 'throw', play: twice },
];
