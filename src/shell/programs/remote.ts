import { type Argument, HERE, literal, quoted } from '../argument.js';
import type { Invocation } from '../invocation.js';
import type { Programs } from '../program.js';
import { signalSynonyms } from './signals.js';

/** Requests are alike if they go to the same hosts. */
function request(call: Invocation): void {
  for (const { text } of [...call.operands, ...call.values('--url')]) {
    if (/^file:/i.test(text ?? '')) call.read(literal(text?.replace(/^file:(?:\/\/[^/]*)?/i, '') ?? ''));
    call.kind.push(/^(?:https?:\/\/)?[\w.-]+(?::\d+)?(?=[/?#]|$)/.exec(text ?? '')?.[0]);
  }
}

function curl(call: Invocation): void {
  request(call);
  const urls = call.values('--url').map(({ text }) => text);
  if (urls.length > 0) call.alsoMeans(urls, 0);
  const bodies = call.values('--data', '--form', '--upload-file');
  if (bodies.length > 0 || call.values('--request').some(({ text }) => !/^(?:GET|HEAD)$/i.test(text ?? '')))
    call.does('send');
  if (bodies.length > 0 && !call.has('--get')) call.implies('--request', call.has('--upload-file') ? 'PUT' : 'POST');
  for (const { text, source, prefix } of [...bodies, ...call.values('--header')]) {
    const file = /^(?:[\w-]*=?@|[\w-]*=<)([^;]+)/.exec(text ?? '')?.[1];
    if (text === undefined && !/^[^@<]*[{:]/.test(prefix ?? '')) call.read({ text, source });
    else if (file && file !== '-') call.read(literal(file));
  }
  if (call.values('--write-out').some(({ text }) => text === undefined || /^@|%output/.test(text)))
    call.unclear('its "--write-out" may read or write a file');
  if (call.has('--remote-name')) call.write(HERE, 'some');
}

function copy(call: Invocation): void {
  const isRemote = ({ text }: Argument) => /^[^/]*:/.test(text ?? '');
  const target = call.operands.at(-1);
  if (call.operands.some(isRemote)) call.does('network');
  for (const source of call.operands.slice(0, -1)) if (!isRemote(source)) call.read(source, 'tree');
  if (target && isRemote(target)) call.does('send');
  else if (target) {
    call.write(target, 'tree');
    if (call.has('--delete')) call.access('delete', target, 'tree');
    call.unclear('which files it puts there is not known until it runs');
  }
}

/** Other options can run a program on this machine, or write a file. */
function checkSshOptions(call: Invocation): void {
  const harmless =
    /^(?:StrictHostKeyChecking|ConnectTimeout|BatchMode|ServerAlive\w+|IdentitiesOnly|LogLevel)[= ][\w-]+$/i;
  for (const { text, source } of call.values('-o'))
    if (!harmless.test(text ?? '')) call.unclear(`the option ${quoted(source)} can run or write something`);
}

export const remote: Programs = {
  curl: {
    flags: `-s,--silent -S,--show-error -L,--location -f,--fail -i,--include -I,--head -v,--verbose -k,--insecure+ --compressed -m,--max-time=
      --connect-timeout= --retry= -A,--user-agent= -u,--user= -H,--header= -X,--request=+ --url= -o,--output=write -D,--dump-header=write
      -O,--remote-name -d,--json,--data-raw,--data-binary,--data-urlencode,--data= -F,--form= -T,--upload-file=read -w,--write-out= -G,--get -N,--no-buffer -g,--globoff -4 -6 --fail-with-body --no-progress-meter --retry-delay= --max-redirs= -K,--config=!`,
    effects: ['network'],
    refine: curl,
  },
  wget: {
    flags:
      '-q,--quiet -nv -c,--continue -T,--timeout= -t,--tries= --header= --spider -O,--output-document=write -P,--directory-prefix= --post-data= --post-file=read',
    effects: ['network'],
    refine(call) {
      request(call);
      if (call.has('--post-data', '--post-file')) call.does('send');
      if (!call.has('--output-document', '--spider')) call.write(call.value('--directory-prefix') ?? HERE, 'some');
    },
  },
  ssh: {
    flags: '-p= -l= -i=read -t -T -q -v -n -o=',
    flagsFirst: true,
    always: checkSshOptions,
    effects: ['network', 'send', 'execute'],
    unique: true,
  },
  scp: { flags: '-r -p -q -C -P= -i=read -o=', unique: true, always: checkSshOptions, refine: copy },
  rsync: {
    flags:
      '-a,--archive -r,--recursive -v,--verbose -z,--compress -h -P -q -n,--dry-run --progress --exclude= --include= --delete',
    unique: true,
    refine: copy,
  },
  'nc ncat netcat socat telnet ftp sftp mail sendmail': {
    anyFlags: true,
    effects: ['network', 'send', 'execute'],
    operands: 'mention',
    unique: true,
  },
  'ping dig nslookup host': { anyFlags: true, effects: ['network'], operands: 'mention', named: 1 },
  'kill pkill killall': { anyFlags: true, effects: ['admin'], unique: true, refine: signalSynonyms },
  'systemctl service launchctl shutdown reboot halt poweroff mount umount crontab useradd usermod passwd iptables': {
    anyFlags: true,
    effects: ['admin'],
    unique: true,
  },
};
