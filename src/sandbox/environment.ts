import { channelVariables } from '../config/channels-file.js';
import { masked } from '../display/masked.js';
import { secrecyOf } from '../display/secrets/names.js';
import { nameTest } from '../files/glob/match.js';
import { givesSecretSetting } from './git/config.js';

/** These lead to something that the sandbox hides, or are set anew inside it. */
const OUTSIDE_ONLY =
  /^(HOLDPOINT_.*|SSH_(AUTH_SOCK|AGENT_PID|ASKPASS)|GPG_AGENT_INFO|DBUS_.*|(WAYLAND_)?DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR|WSL_INTEROP|TMUX|GIT_(ASKPASS|SSH|CONFIG_(COUNT|KEY_\d+|VALUE_\d+))|NODE_CHANNEL_.*|(npm_config_|yarn_|pip_|cargo_)?(https?_|all_|ftp_|no_?)?proxy)$/i;

/** An unlocked password manager or a signed-in client, as in `BW_SESSION` and `OP_SESSION_work`. */
const SESSION = /_SESSION$|^OP_SESSION_/;

/** A client's extra headers hold its key under any name, as in `OTEL_EXPORTER_OTLP_HEADERS`. */
const setsHeaders = (name: string, value: string) =>
  name === 'GIT_CONFIG_PARAMETERS' ? givesSecretSetting(value) : /_HEADERS?$/.test(name) && /^[\w-]+[=:]/.test(value);

/** direnv and mise keep a packed copy of every variable that they have set, secrets included. */
const PACKED_VARIABLES = /^(DIRENV|__MISE)_DIFF$/;

/** Bundler names a login for its host, with `__` for each dot. Its other settings with a dot are told by their values. */
function isBundlerLogin(name: string, value: string): boolean {
  if (!/^BUNDLE_(?!(WITH|WITHOUT|ONLY|GEM__[A-Z]+)$)/.test(name)) return false;
  const isSetting = /^(-|[~.$]?[.\w]*\/|https?:|(true|false|\d{0,4})$)/.test(value);
  if (/^BUNDLE_(BUILD|LOCAL|MIRROR|PATH|GITHUB__HTTPS$)/.test(name) && isSetting) return false;
  return name.includes('__') || /^[^\s/:]+:(?!\/\/)\S+$/.test(value);
}

/** `user:password`, as Yarn takes it, or before a proxy's address, which needs no scheme. */
const isBareLogin = (name: string, value: string) =>
  /AUTH_?IDENT$/i.test(name) || (/proxy$/i.test(name) && /^[^\s/:]+:[^\s/]+@/.test(value));

/** Whether a variable holds a login that neither the usual names nor the usual shapes of secrets give away. */
export const holdsLogin = (name: string, value: string): boolean =>
  SESSION.test(name) ||
  PACKED_VARIABLES.test(name) ||
  setsHeaders(name, value) ||
  isBundlerLogin(name, value) ||
  isBareLogin(name, value);

/** The user's variables, less the channels' and those whose name or value looks like a secret. `passed` names exceptions. */
export function withoutSecrets(env: NodeJS.ProcessEnv, passed: readonly string[]): NodeJS.ProcessEnv {
  const exceptions = passed.map(nameTest);
  const ofChannels = channelVariables();
  const looksSecret = (name: string, value = '') =>
    ofChannels.includes(name) ||
    holdsLogin(name, value) ||
    secrecyOf(name) !== undefined ||
    (!isPaths(value) && masked(value) !== value);
  const mayEnter = ([name, value]: [string, string | undefined]) =>
    !OUTSIDE_ONLY.test(name) && (exceptions.some((test) => test(name)) || !looksSecret(name, value));
  return Object.fromEntries(Object.entries(env).filter(mayEnter));
}

const isPaths = (value: string) => /^\/[^\s@=]*$/.test(value);

export function proxyVariables(port: number, hasOwnLoopback: boolean): NodeJS.ProcessEnv {
  const proxy = `http://127.0.0.1:${port}`;
  const direct = hasOwnLoopback ? 'localhost,127.0.0.1,::1,0.0.0.0' : '';
  const variables = { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: direct };
  // Some programs read only one letter case.
  return Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) => [
      [name, value],
      [name.toLowerCase(), value],
    ]),
  );
}
