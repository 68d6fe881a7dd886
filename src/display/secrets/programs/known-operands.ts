import { either, WORD } from '../patterns.js';

const NAME = `(?:"[^"\\n]{1,100}"|'[^'\\n]{1,100}'|${WORD})`;
const SHARE = `["']?(?:\\\\|//)${WORD}`;
const SECRET_ENDING = either(
  /[pP]ass(?:word|wd)?|[tT]oken|[sS]ecret|(?:[aA]pi|access)[-_]?[kK]ey|_?auth/,
  /PASSWORD|TOKEN|SECRET|_KEY/,
).source;
const SECRET_SETTING = `["']?[\\w./:@-]{0,100}${SECRET_ENDING}["']?`;
/** In code, from the name of a function to its second argument. A role or a scope may stand there too, and has no digit. */
const AFTER_USER = /=?\(\\?["'][\w.@+-]{1,100}\\?["'],\s?(?=\\?["'][^\s"']{0,99}[\d!@#%^])/.source;
/** `user:password` on its way into a Basic header. An id such as `User:42` is encoded in the same way. */
const BASIC_USER = /["']?[\w.@-]{1,100}:(?=\S{0,99}[\d!@#%^])(?=\d{0,99}[a-zA-Z])/.source;
const INTO_BASE64 = /(?=[^\s"':|]{8,200}["']?\s?\|\s?base64(?!\s-[dD-]))/.source;

/** Up to the value of a flag that may stand anywhere among the arguments. */
const afterFlag = (flag: string) => `(?: ${WORD}){0,12}? (?:${flag})(?:=| )`;
/** Up to a subcommand, past the flags that may come before it. */
const subcommand = (names: string) => `(?:\\.exe|@[\\w.]{1,20})?(?: -${WORD}(?: (?!run )${WORD})??){0,3}? (?:${names})`;
/**
 * These words, with the program's flags anywhere among them. `valued` take the next word. After a flag that is in neither
 * list nothing is masked, since the next word may be its value.
 */
const amongFlags = (words: string, switches: string, valued: string) =>
  words.replaceAll(' ', `(?: (?:${switches}|(?:${valued}) ${WORD}|--?[\\w-]{1,40}=${WORD})){0,6} (?!-)`);

/** As in `vault login -method=oidc role=dev`. */
const NO_SETTING = /(?![a-z_]{1,40}=[^\s=])/.source;

const htpasswdHas = (letter: string) => `(?=(?: -\\w{1,6}| \\d{1,9}){0,5} -\\w{0,5}${letter})`;
const htpasswd = (words: string) => amongFlags(words, '-[bcnmBdspv25]{1,6}', '-[bcnmBdsp25]{0,5}[Cr]');

/** A later flag says that the value is a secret. */
const MARKED_SECRET =
  /(?=[^\n;&|]{1,300}--(?:secret|masked|hidden|(?:visibility|type)[\s=](?:secret|sensitive))(?![\w-]))/.source;

/** Commands that take a secret by its place, or after a flag that `holdpoint/client` has no room for: their first words, and a pattern from there to the secret. */
export const beforeSecret = (): Record<string, string> => ({
  cargo: amongFlags(' login ', '\\+[\\w.-]{1,40}|-[qv]|--quiet|--verbose', '--registry'),
  wandb: amongFlags(' login ', '--relogin|--cloud|--verify', '--host'),
  'vault bao':
    amongFlags(
      ' (?:login|(?:operator )?unseal) ',
      '-(?:no-print|no-store|token-only|tls-skip-verify|migrate)',
      '-(?:address|namespace|ca-cert|format)',
    ) + NO_SETTING,
  ansible: `-vault encrypt_string(?: (?:-n|--name|--vault-id|--vault-password-file) ${WORD}){0,3} `,
  snyk: amongFlags(' auth ', '-d|--debug', '--auth-type'),
  ngrok: amongFlags(' (?:config add-)?authtoken ', '--', '--config|--log'),
  cloudflared: ' service install ',
  bw: amongFlags(` (?:unlock|login ${WORD}) `, '--raw|--quiet|--nointeraction', '--method|--code'),
  poetry: either(
    amongFlags(` config (?:pypi-token\\.${WORD}|http-basic\\.${WORD} ${WORD}) `, '--local|--|-[nq]', '-C|--directory'),
    subcommand('publish') + afterFlag('-p'),
  ).source,
  'twine uv': subcommand('upload|publish') + afterFlag('-p'),
  gh: subcommand('secret') + subcommand('set') + afterFlag('-b|--body'),
  security: subcommand('import') + afterFlag('-P'),
  conan: subcommand('user') + afterFlag('-p'),
  nuget: either(subcommand('push|delete') + afterFlag('-s?k'), `(?:\\.exe)? push (?!-)${WORD} (?!-|\\S*\\.s?nupkg)`)
    .source,
  sshpass: `(?: -v)? -P ?${NAME}(?: -v)? -p ?`,
  'mvn mvnw': ' -em?p ',
  mosquitto_rr: afterFlag('-P'),
  cf: amongFlags(` auth ${WORD} `, '--client-credentials', '--origin'),
  composer: ` config(?: -g| --global| --auth){0,2} (?:http-basic\\.${WORD} ${WORD}|(?:github-oauth|gitlab-token|bearer)\\.${WORD}) `,
  bundle: ` config(?: set)?(?: --global| --local)? (?:https://)?[\\w-]{1,63}\\.[\\w./-]{1,200} ["']?(?!https?:)[\\w-]{1,100}:`,
  dotnet: either(
    amongFlags(` user-secrets set ${NAME} `, '-v|--verbose', '-p|--project|--id'),
    ` (?:nuget (?:add|update) source|dev-certs)${afterFlag('-p')}`,
  ).source,
  pulumi: MARKED_SECRET + amongFlags(` config set ${WORD} `, '--secret|--path|--', '-[sC]|--stack|--cwd'),
  glab: ` variable (?:set|update) \\w+ (?:(?:-v|--value) )?${MARKED_SECRET}`,
  eas: `${afterFlag('--value')}${MARKED_SECRET}`,
  travis: `(?: env set \\w+ (?![^\\n]{0,300}--public)| login${afterFlag('-g')})`,
  chamber: amongFlags(` write ${WORD} ${WORD} `, '-s|--singleline|--skip-unchanged', '-b|--backend'),
  credstash: ` put ${WORD} `,
  cypress: afterFlag('-k|--key'),
  chromatic: afterFlag('-t'),
  memtier_benchmark: afterFlag('-a'),
  'xtrabackup mariabackup': `(?: ${WORD}){0,12}? -p(?=\\S)`,
  'http https xh xhs': `${afterFlag('-A|--auth-type')}bearer${afterFlag('-a|--auth')}`,
  httpx: `${afterFlag('--auth')}${WORD} `,
  lftp: `${afterFlag('-[ce]')}["'](?:login|user) ${WORD} `,
  pt: `-[\\w-]{1,40}(?: ${WORD}){0,12}? (?:\\w=[^\\s,]{1,200},){1,8}p=`,
  'doppler sst': amongFlags(' secrets? set \\w{1,100} ', '--silent|--fallback', '--stage|-[pc]|--project|--config'),
  firebase: ` functions:config:set(?: ${WORD}){0,8}? [\\w.]{1,100}\\.key=`,
  rclone: ` (?:obscure|config(?: ${WORD}){3,12}? pass) `,
  mc: amongFlags(
    ` (?:admin user add|(?:alias set|config host add) ${WORD}) ${WORD} ${WORD} `,
    '--insecure|--json|--quiet|-q',
    '--api|--path|-C|--config-dir',
  ),

  htpasswd: `${htpasswdHas('b')}(?:${htpasswdHas('n')}${htpasswd(` ${WORD} `)}|${htpasswd(` ${WORD} ${WORD} `)})`,
  mosquitto_passwd: `(?: -c)? -c?bc?(?: -c)? ${WORD} ${WORD} `,
  openssl: either(` passwd(?: -salt ${WORD}| -\\w{1,8}){0,4} `, afterFlag('-hmac|-k')).source,
  mkpasswd: `(?: -[mSR] ${WORD}| --${WORD}){0,3} `,
  x11vnc: ' -storepasswd ',
  dscl: ` ${WORD} -?passwd ${WORD} `,
  samba: `-tool user (?:add|create) ${WORD} `,
  smbclient: ` //${WORD} `,
  ipmitool: `(?: ${WORD}){0,12}? set password \\d+ `,
  rabbitmqctl: amongFlags(` (?:add_user|change_password|authenticate_user) ${WORD} `, '-[qs]|--', '-n|--node'),
  'ejabberdctl prosodyctl': ` register ${WORD} ${WORD} `,
  'net NET Net': `(?:\\.exe)? (?:(?:[uU]ser|USER)(?: /\\w{1,20}){0,2} (?!/)${NAME}|(?:use|USE)(?: [A-Za-z*]:?)? ${SHARE}(?: /${WORD}){0,3}) `,
  // Its options end in `=`, and the value is the next word. To a shell, that word would be a program.
  'sc SC Sc': `(?:\\.exe|\\.EXE)?(?: ${SHARE})? (?:[cC]onfig|CONFIG|[cC]reate|CREATE)(?: ${NAME}){1,24}? (?:[pP]assword|PASSWORD)= `,
  ConvertTo: '-SecureString(?: -(?:AsPlainText|Force)){0,2} ',

  wpa_passphrase: ` ${NAME} `,
  nmcli: `(?: ${NAME}){1,12}? (?:password|[\\w-]{1,30}\\.psk) `,
  networksetup: ` -setairportnetwork ${WORD} ${NAME} `,
  iwconfig: ` ${WORD}(?: essid ${NAME})? key `,
  netsh: ` wlan(?: ${WORD}){1,6}? key=(?!clear)`,

  redis: `-cli(?: ${WORD}){0,6}? (?:AUTH|auth) (?:${WORD} (?=\\w))?`,
  mysqladmin: `(?: ${WORD}){0,8}? password `,
  'sqlplus expdp impdp sqlldr': '(?: -\\w){0,2} \\w{1,100}/(?![^\\s@]{0,200}@)',
  isql: '(?: -\\w)? \\w{1,100} \\w{1,100} ',
  db2: ` connect to ${WORD} user ${WORD} using `,
  'IDENTIFIED identified': `(?: (?:WITH|with) \\w{1,40})? (?:BY|by) (?=['"]|\\w+;)`,
  'PASSWORD password': `(?:\\(| (?:FOR|for) ${WORD} = )(?=')`,
  'PRAGMA pragma': ` (?:re)?key\\s?=\\s?(?=['"])`,
  'auth authenticate HTTPBasicAuth BasicAuth': AFTER_USER,
  'echo printf': `(?: -n| ["']?%s["']?)? ${BASIC_USER}${INTO_BASE64}`,

  qpdf: `(?: ${NAME}){0,12}? --encrypt (?!-)(?:""|''|${NAME}) `,
  pdftk: `(?: ${NAME}){1,12}? input_pw [A-Z]=${WORD} [A-Z]=`,

  // Of any program: `config set api.token`, `reset-admin-password`, and a line of `.netrc`.
  'config set setx setenv SET reset change update': `(?:(?: --?\\w{1,20}){0,2} ${SECRET_SETTING}|-[\\w-]{0,20}(?:password|api-key)) `,
  'setapikey setApiKey SetApiKey changepassword input_pw owner_pw user_pw': ' ',
  setpassword: '(?<!samba-tool user setpassword) ',
  login: either(` ${WORD} password `, AFTER_USER).source,
});
