// What a command does with its standard input: takes it for a secret, may prompt for one, or uses it.
import { AMONG_OPERANDS } from '../command.js';
import { canHideInText, isUnlikeCommand } from '../meaning.js';
import { either } from '../patterns.js';

const SECRET = '(?:password|passphrase|token|secret|(?:api-|access-)key)';
const STDIN = '(?:-|/dev/stdin)(?![^\\s;])';
/** `sudo` and the flags that may come before the one that is sought, as in `sudo -u app -p '' -S`. */
const SUDO = `sudo (?:-[ugp] (?:"[^"\\n]{0,99}"|'[^'\\n]{0,99}'|\\w[\\w.-]{0,99}) |-[\\w=-]{1,99} ){0,8}`;

const SAYS_SECRET_IS_INPUT = either(
  `--[\\w-]{0,30}${SECRET}-(?:from-)?stdin`,
  `--(?:with|stdin)-(?:access-)?${SECRET}`,
  `--${SECRET}[-_]?(?:stdin|pipe)`,
  /--?(?:pw|pass|passwd)-?(?:on-|from-)?stdin/,
  /-pass(?:in|out)? (?:stdin|fd:0|file:\/dev\/stdin)|-stdinpass(?:phrase)?\b|--ask-?(?:vault-|become-)?pass\b|\/from-stdin|password_stdin/,
);
const NAMES_INPUT_AS_FILE = either(
  `--${SECRET}(?:-fd[ =]0|(?:-file)?[ =]${STDIN})`,
  `-(?:pw|pass|passwd|password)-?file[ =]${STDIN}`,
  `--[\\w-]{0,30}${SECRET}-file[ =]<\\(`,
  / (?:preshared|private)-key <\(/,
  ` \\w{0,30}${SECRET}=-(?!\\S)`,
  /\b(?:unseal|rclone obscure|add-passphrase) -(?!\S)|\bkv (?:put|patch) [^\n]{0,200}=-(?!\S)/,
);
const SETS_PASSWORD = either(
  /\b(?:chpasswd|passwd|smbpasswd|(?:vnc|mk|k|g|sasl|ldap|ch?g)passwd2?)\b/,
  /\b(?:htpasswd (?:-?\w{1,6} ){0,4}-\w{0,4}i\w{0,4}|htdigest|pdbedit|newusers|pw user(?:add|mod))\b/,
  /\b(?:wpa_passphrase|ConvertTo-SecureString|hash-password)\b|\bargon2 /,
);
const LOGS_IN = either(
  /\b(?:docker|podman|skopeo|oras|helm registry|oc|argocd|tsh|vault|devops) login\b/,
  /\b(?:npm|yarn|pnpm|cargo|wandb|p4|svn|cvs) login\b/,
  /\b(?:op signin|kinit|realm join|adcli)\b/,
  /\blogin [^\n]{0,200}--stdin\b/,
);
const UNLOCKS = either(
  /\b(?:cryptsetup|zfs load-key|ssh-add|bw unlock|keepassxc-cli)\b|keyring-daemon/,
  /\brestic\b(?![^\n]{0,1000}(?:--stdin|--files-from))/,
);
const STORES_SECRET = either(
  /\b(?:env add|secret-tool store|keyring set|(?:go)?pass insert|ansible-vault encrypt_string|keystore add(?!-))\b/,
  /\bglab variable (?:set|update)\b|\bkubeseal [^\n]{0,200}--raw\b/,
  /\bsecrets?[ :](?:set|put|create|import|versions add)\b/,
  /\bcreate secret [^\n]{0,300}=\/dev\/stdin/,
  /\bconfig set [^\n]{0,200}--secret\b|\bsystemd-creds encrypt/,
);
const READS_SECRET = either(
  SAYS_SECRET_IS_INPUT,
  NAMES_INPUT_AS_FILE,
  SETS_PASSWORD,
  LOGS_IN,
  UNLOCKS,
  STORES_SECRET,
  `\\b${SUDO}(?:-\\w{0,4}S|--stdin)`,
);

const RUNS_OR_WRITES_INPUT = either(
  /(?:ba|da|z|k)?sh|su|ssh|eval|source|xargs|at|crontab/,
  /python[\d.]*|node|perl|ruby|php|psql|mysql|sqlite3/,
  /tee|dd/,
).source;
/** With a command of its own, `ssh` only passes its input on. */
const REMOTE_COMMAND = /(?<=ssh\s).*(?:["']| login .{0,200}-stdin\b| sudo -S )/.source;
/** These may take their input for code or content, whatever flags they are given. */
export const USES_INPUT = either(
  `(?:^|[\\s/"'])${RUNS_OR_WRITES_INPUT}(?:[\\s"']|$)(?!${REMOTE_COMMAND})`,
  /(?<!\/bin)\/passwd/, // The file, and not the program.
  `(?:sudo (?:-\\w+ )*|${SUDO})(?:-\\w*[si]|--shell|--login)\\b`, // A shell that sudo starts.
);

const ASKS_FOR_PASSWORD = either(
  /su|log[io]n|signin|(?:--)?unlock/,
  `${SUDO}-\\w{0,4}S`,
  /sshpass(?: -d ?0)? (?!-)\S+/,
  /(?:mysql|mariadb)\w* .{0,200}(?:-p|--password)/,
  /psql .{0,200}(?:-W|--password)/,
);
/** These ask for a password. When they need none, they may run their input. */
const MAY_PROMPT = new RegExp(`(?:^|\\s)${ASKS_FOR_PASSWORD.source}(?!\\S)`);
/** With these, the only line of input is not run: sshpass takes it, and su has another command. */
const RUNS_NO_LINE = /^\s*(?:sshpass\b.*|su (?:\S+ ){0,3}(?:-l?c|--command)[ =](.*))/;
const TO_FILE = /\s\d?>>? ?[\w~./$-]{1,200}/g;
/** These read no input unless they are given a device, so it is sudo's alone. */
const IGNORES_INPUT =
  /(?<=\bsudo -S (?:-p (?:''|"") )?)(?:rm|rmdir|mv|cp|ln|chmod|chown|kill|pkill|killall) (?!.*\/(?:dev|proc)\/)/;
/** A user may be named like a program. */
const LOGIN_USER = /(?:-u|--username)(?<= login .{0,200}) \w+/;

const RUNS_NO_OPERAND = either(
  /(?:docker|podman|skopeo|oras|helm registry) login|(?:docker|podman|gh) secret (?:create|set)/,
  /(?:smb)?passwd|(?:go)?pass insert|secret-tool store|(?:python[\d.]* -m )?keyring set/,
  // With a path or a setting, these can be made to start a shell.
  /(?![^/=$]*[/=$])(?:systemctl (?:(?:re)?start|stop|reload|enable|status)|service|(?:apt|apt-get|dnf|yum) install)/,
).source;
const NAME = /[\w$./:@={}-]{1,200}/.source;
/** All of a command whose operands only name things, so that a user, a secret or a service may be called `mysql` or `node`. */
const ONLY_NAMES = new RegExp(
  `^ *(?:sudo (?:-[SEHk] )*)?${RUNS_NO_OPERAND}(?: +(?:${NAME}|"${NAME}"|'${NAME}')){1,20}(?: 2>)?[ "')]*$`,
);

/** Whether a command takes what it is given on standard input for a secret. */
export function readsSecret(written: string): boolean {
  const command = written.replace(TO_FILE, '').replace(IGNORES_INPUT, '_ ').replace(LOGIN_USER, '');
  if (!READS_SECRET.test(command)) return false;
  return ONLY_NAMES.test(command) || !(USES_INPUT.test(command) || AMONG_OPERANDS.test(command));
}

/** Whether a word is the password that such a command asks for. `isAll`: the command gets nothing else. */
export function answersPrompt(word: string, command: string, isAll: boolean): boolean {
  const at = command.search(MAY_PROMPT);
  if (at < 0 || AMONG_OPERANDS.test(command.slice(0, at + 1))) return false;
  const other = isAll && /^[^\s\\]+$/.test(word) && RUNS_NO_LINE.exec(command);
  return other && !USES_INPUT.test(other[1] ?? '') ? canHideInText(word, 'certain') : isUnlikeCommand(word);
}

/** When sudo needs no password, the input goes to its program, which may not take it for a secret. */
export const isOnlyForSudo = (command: string) =>
  /\bsudo\b/.test(command) && !READS_SECRET.test(command.replace('sudo', ''));
