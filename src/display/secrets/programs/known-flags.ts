import { WORD } from '../patterns.js';

const USER = `["']?[^\\s:"';&|]{0,200}["']?`;
/** After a letter's flag: a gap, or an attached value that a quote or a digit tells from a longer flag. */
const THEN_VALUE = `(?: +|=|(?=["']|[a-zA-Z]{0,200}\\d))`;
/** A flag at the end of a cluster. Only letters that take no value may come first, since `-Gapp` ends in no flag. */
const afterSwitches = (switches: string, flag: string) => `-[${switches}]{1,6}${flag}`;

/** Flags that mean a secret only to certain programs. Each row is a flag, up to where the secret starts, and then its programs. */
export const secretFlags = () =>
  [
    [`(?:-[a-zA-Z]{0,9}[uU] *|--(?:proxy-)?user[ =])${USER}:`, 'curl'],
    [`(?:-a|--auth)[ =]${USER}:`, 'https?(?= )|xh'],
    [`-b ["']?[\\w.-]{1,100}=`, 'curl'],
    [`(?:-U *|--user[ =])${USER}%`, 'smbclient|rpcclient'],
    [`-u ${USER},`, 'lftp'],
    ['-p(?=\\S)', 'mysql\\w*|mariadb(?:-\\w+)?|7z[az]?|(?:un)?rar'],
    ['-p[ =]*', 'sshpass(?: -\\w)*(?= $)|mongo\\w*|cqlsh|cypher-shell|twine (?:upload|register)|(?:uv|poetry) publish'],
    [
      '-p[ =]*',
      `(?:docker|podman|buildah|skopeo|nerdctl|oras|az|acr|oc|cf|(?<!gh )auth|registry)(?: -${WORD}(?: ${WORD})?){0,3} login`,
    ],
    [
      '-p[ =]*',
      '(?:un)?lock-keychain|create-keychain|(?:vsce|ovsx|maturin) publish|my(?:dumper|loader)|user(?:add|mod)',
    ],
    [`(?:-E *|--cert[ =])${USER}:`, 'curl'],
    [`--from-literal[ =]["']?[\\w.-]{1,100}=`, 'create secret'],
    ['-Dsonar\\.login=', 'sonar-scanner|mvnw?|gradlew?'],
    ['-P *', 'sqlcmd|bcp|(?:un)?zip|mosquitto_[ps]ub|ipmitool|ssh-keygen|(?:hatch|pdm) publish|security import'],
    [afterSwitches('rqvjlyeouX\\d', 'P *'), '(?:un)?zip'],
    [afterSwitches('xLZvc', 'w *'), 'ldap(?:search|add|modify|delete|whoami|passwd|compare|modrdn|exop)'],
    [afterSwitches('UA', 'w *'), 'add-(?:generic|internet)-password'],
    [afterSwitches('qop', '[NP] *'), 'ssh-keygen'],
    [afterSwitches('mrMNU', 'p *'), 'user(?:add|mod)'],
    [afterSwitches('ABNstv', 'p(?=\\S)'), 'mysql|mariadb'],
    ['-hp(?=\\S)', '(?:un)?rar'],
    ['--value[ =](?=[^\\n;&|]{1,500}SecureString)', 'put-parameter'],
    ['-new +', 'keytool'],
    ['(?:-p|--plaintext) +', 'doveadm pw|hash-password'],
    ['(?:-k|--key) +', 'choco (?:apikey|push)'],
    ['-N *', 'ssh-keygen'],
    ['-a *', '(?:redis|valkey|keydb)-(?:cli|benchmark)|hatch publish'],
    [
      '-w *',
      'ldap(?:search|add|modify|delete|whoami|passwd|compare|modrdn|exop)|add-(?:generic|internet)-password|dsconf',
    ],
    [
      `-t${THEN_VALUE}`,
      'uv publish|vercel|influx|codecov|doctl auth|glab auth login|(?:k3s|rke2) (?:agent|server)|flyctl|fly (?:deploy|auth (?:login|docker|whoami))',
    ],
    [`-t${THEN_VALUE}`, 'anaconda|gotify|frpc|phrase'],
    [`-[rt]${THEN_VALUE}`, 'gitlab-runner register'],
    ['-T *', 'crowdin|zerotier-cli'],
    [
      `-k${THEN_VALUE}`,
      'nuget push|openssl (?:enc|aes-[\\w-]+)|ss-?(?:local|server)|mcrypt|netbird|ossutil|logdna-agent|ntfy',
    ],
    [`-K${THEN_VALUE}`, 'ccrypt|swift(?= -| $)'],
    ['--key[ =]', 'wakatime(?:-cli)?|hex\\.organization auth'],
    [`-pass(?:in|out|word)? ["']?pass:`, 'openssl'],
    ['-(?:src|dest)?(?:store|key)pass +', 'keytool|jarsigner'],
    [`(?:-b${THEN_VALUE}|--body[ =])`, 'gh secret set'],
    ['--auth[ =]', 'netlify'],
    ['/[st]p:', '[sS]ql[pP]ackage'],
    ['/g?p:', '(?:x|w|wl|sdl-)freerdp3?'],
    ['/(?:[pP]|[rR][pP]) +', 'schtasks|signtool|taskkill|tasklist|systeminfo'],
    [
      '-p[ =]*',
      '[pP]s[eE]xec(?:64)?|rdesktop|racadm|evil-winrm|nxc|(?:crackmap|net)exec|rabbitmqadmin|couchbase-cli|beeline|influx (?:setup|user)',
    ],
    ['-p[ =]*', 'ncftp(?:get|put|ls)?|(?:set|unlock)-key(?:chain)?-password|altool|supabase (?:link|db|migration)'],
    ['-p[ =]*', 'az (?:sql|postgres|mysql|mariadb) (?:flexible-server|server|mi) (?:create|update|connect)'],
    ['-P *', '[ot]sql|freebcp|p4'],
    ['-[AXc] *', 'snmp(?:bulk)?(?:get|walk|set|trap|table)'],
    [`-[sa]${THEN_VALUE}`, 'ldappasswd|slappasswd'],
    [`-k${THEN_VALUE}`, 'set-key-partition-list'],
    ['-ap +', 'swaks'],
    [`-p${THEN_VALUE}`, 'mutool'],
    [`-[WK]${THEN_VALUE}`, 'pk12util'],
    ['--encrypt +(?!-)', 'qpdf'],
    ['-[uo]pw +', 'pdf(?:to\\w+|info|images|fonts|detach)'],
    // A plain word there is the name of a saved key.
    ['(?:-k +|--key[ =])(?=\\S{0,200}\\d)', 'gem (?:push|yank|owner)'],
    ['-pw +', 'plink|pscp|psftp|putty'],
    ['-String +', 'ConvertTo-SecureString'],
    [`(?:-u *|--user[ =])${USER}:`, 'etcdctl|ctr'],
    [`-[AP] *${USER}:`, 'ab(?= -| $)'],
    [`(?:-U *|--user[ =])${USER}%`, 'smb(?:get|cacls|tree)|net (?:ads|rpc)|samba-tool|winexe|wmic'],
    ['--value[ =]', 'keyvault secret set|SecureString|secrets?(?: |:)(?:set|create)'],
    ['--(?:string|bytes)-value[ =]', 'secrets put(?:-secret)?'],
  ] as const;
