import { loadChannels } from '../../channels/config/load.js';
import { saveSecrets, secretsFile } from '../../channels/config/saved-secrets.js';
import { channelsFile } from '../../config/channels-file.js';
import { HoldpointError, messageOf } from '../../core/errors.js';
import { createGate } from '../../gate/gate.js';
import { serverUrlIn } from '../../store/location.js';
import { isPresent } from '../../waiting/presence.js';
import { actorOf } from '../open.js';
import type { SharedOptions } from '../options.js';
import { print, printError } from '../output.js';
import { addPhone, hasPhone } from './channels-file.js';
import { Dialogue } from './dialogue.js';
import { CHANNEL, PATIENCE, type PhoneSetup, SET_UP } from './services.js';

type PhoneOptions = SharedOptions & { url?: string };

/** Makes a real request, in a store that lives only as long. */
async function tryTap({ channel, hint }: PhoneSetup): Promise<void> {
  const gate = await createGate({ store: ':memory:', policy: { default: 'ask' }, channels: [channel] });
  try {
    print('A trial request is on its way. Tap "Approve once".');
    const trial = gate.guard('trial', () => null, { effects: ['read'] });
    const outcome = await trial({ note: 'This does nothing. Approve it to finish the set-up.' }, { wait: PATIENCE });
    if (outcome.status === 'succeeded') return;
    const { detail } = (await gate.get(outcome.id)) ?? {};
    const why =
      outcome.status === 'denied'
        ? 'The trial was denied.'
        : detail
          ? `The trial failed: ${detail}.`
          : `No tap arrived. ${hint}`;
    throw new Error(`${why} Nothing was saved.`);
  } finally {
    await gate.close();
  }
}

async function converse(named: string | undefined, person: string, url: string | undefined): Promise<PhoneSetup> {
  const dialogue = new Dialogue();
  try {
    const problemWith = (text: string) =>
      Object.hasOwn(SET_UP, text.toLowerCase()) ? undefined : 'Type ntfy or telegram.';
    const name = named ?? (await dialogue.ask('Answer in ntfy or in Telegram', { usual: 'ntfy', problemWith }));
    return await SET_UP[name.toLowerCase() as keyof typeof SET_UP](dialogue, person, url);
  } finally {
    dialogue.close();
  }
}

export async function phone(service: string | undefined, options: PhoneOptions): Promise<void> {
  if (serverUrlIn(options.store)) {
    throw new HoldpointError(
      'misuse',
      'Your store is a server, which delivers its own requests. Run this where it runs.',
    );
  }
  const [file, person] = [channelsFile(), actorOf(options).name];
  if (hasPhone(file)) print(`This replaces your channel "${CHANNEL}", once the new one has worked.`);
  const setup = await converse(service, person, options.url);
  await tryTap(setup);
  saveSecrets(setup.secrets);
  addPhone(file, person, setup);
  print(`\nIt works. Requests now go to your phone, and your taps count as ${person}'s.`);
  print(`The channel is in ${file}, and its secrets are in ${secretsFile()}.`);
  if (isPresent('serve', options)) print('Restart holdpoint serve, which reads its channels when it starts.');
  await loadChannels().catch((error) =>
    printError(`But no channel can be used until this is mended: ${messageOf(error)}`),
  );
}
