import { literal } from '../argument.js';
import type { Invocation } from '../invocation.js';
import type { Program, Programs } from '../program.js';

const QUERY: Program = { anyFlags: true, effects: ['network'], operands: 'mention' };
const CHANGE: Program = { anyFlags: true, effects: ['network', 'admin'], operands: 'mention', unique: true };

function githubApi(call: Invocation): void {
  const hasBody = call.has('--field', '--raw-field', '--input');
  call.implies('--method', hasBody ? 'POST' : 'GET');
  for (const { text, source, prefix } of call.values('--field')) {
    const file = /^[^=]*=@(.+)/s.exec(text ?? '')?.[1];
    if (text === undefined && !/=[^@]/.test(prefix ?? '')) call.read({ text, source });
    else if (file && file !== '-') call.read(literal(file));
  }
  const onlyGets = call.values('--method').every(({ text }) => /^GET$/i.test(text ?? ''));
  if (!onlyGets || hasBody) call.does('admin');
  // An endpoint may also be the whole address of any host.
  if (
    !onlyGets ||
    hasBody ||
    call.operands.some(({ text, prefix }) => !/^\/?\w[\w-]*(?:[/?]|$)/.test(text ?? `${prefix}:`))
  )
    call.kind = [];
}

const REPOSITORY = '-R,--repo=';

const gh: Programs = {
  api: {
    flags: `-X,--method=+ -f,--raw-field= -F,--field= -H,--header=+ --input=read -q,--jq= -t,--template= -i,--include -p,--preview=
      --paginate --slurp --silent --verbose --cache= --hostname=+`,
    effects: ['network'],
    refine: githubApi,
  },
  'pr issue run repo release workflow': {
    flags: REPOSITORY,
    subcommands: { 'list,ls view diff status checks watch': QUERY, '*': CHANGE },
  },
  search: QUERY,
  '*': CHANGE,
};

const RESOURCES = [
  'namespace namespaces ns',
  'pod pods po',
  'deployment deployments deploy',
  'service services svc',
  'node nodes no',
  'secret secrets',
  'configmap configmaps cm',
  'statefulset statefulsets sts',
  'daemonset daemonsets ds',
  'job jobs',
  'cronjob cronjobs cj',
  'ingress ingresses ing',
  'persistentvolume persistentvolumes pv',
  'persistentvolumeclaim persistentvolumeclaims pvc',
  'customresourcedefinition customresourcedefinitions crd crds',
  'serviceaccount serviceaccounts sa',
  'networkpolicy networkpolicies netpol',
  'horizontalpodautoscaler horizontalpodautoscalers hpa',
  'poddisruptionbudget poddisruptionbudgets pdb',
  'replicaset replicasets rs',
  'replicationcontroller replicationcontrollers rc',
  'resourcequota resourcequotas quota',
  'limitrange limitranges limits',
  'storageclass storageclasses sc',
  'priorityclass priorityclasses pc',
  'certificatesigningrequest certificatesigningrequests csr',
  'endpoints ep',
  'event events ev',
].map((names) => names.split(' '));

/** The kinds that `all` stands for. */
const IN_ALL = /^(?:po|svc|deploy|rs|rc|sts|ds|job|cj|hpa)$/;

function namesOfKind(kind: string): string[] {
  if (kind === 'all') return [kind, ...RESOURCES.filter((names) => names.some((name) => IN_ALL.test(name))).flat()];
  return RESOURCES.find((names) => names.includes(kind)) ?? [kind, `${kind}s`, kind.replace(/s$/, '')];
}

/** `kubectl delete ns/a`, `delete Namespaces a` and `delete pod,ns a` all delete a namespace. */
function resourceSynonyms(call: Invocation): void {
  const [verb, first, ...rest] = call.part.words;
  // A manifest may hold any kind. To `logs`, `-f` means "follow".
  if (verb !== 'logs' && call.has('-f', '--filename', '-k', '--kustomize')) call.alsoMeans([verb, undefined], Infinity);
  const typed = [first, ...rest.filter((word) => word?.includes('/'))].slice(0, 20);
  for (const word of typed) {
    const [types = '', name] = word?.split('/') ?? [];
    for (const type of types.toLowerCase().split(',', 10)) {
      const kind = type.replace(/\..*/s, '');
      for (const other of namesOfKind(kind))
        call.alsoMeans([verb, other, ...(name ? [name] : [])], name ? Infinity : 2);
    }
  }
}

const lineOf = (call: Invocation) => call.args.map(({ text }) => text ?? '?').join(' ');

/** Without `--client` it asks the cluster, and other flags can name a program to sign in with or a file to write. */
function kubectlVersion(call: Invocation): void {
  if (/^version --client(?:=true)?(?: --short| (?:-o ?|--output[= ])(?:json|yaml))?$/.test(lineOf(call))) return;
  call.does('network', 'admin');
  call.mention(call.operands);
}

export const services: Programs = {
  kubectl: {
    flags: '-n,--namespace= --context=+',
    always: resourceSynonyms,
    subcommands: {
      'get describe logs': { ...QUERY, flags: '-n,--namespace= -o,--output= -A,--all-namespaces', named: 1 },
      version: { anyFlags: true, flags: '-n,--namespace=', unique: true, refine: kubectlVersion },
      '*': { ...CHANGE, flags: '-n,--namespace= -A,--all-namespaces' },
    },
  },
  'docker podman': {
    flags: '-H,--host=+ --context=+',
    subcommands: { 'ps images logs inspect version info': QUERY, '*': CHANGE },
  },
  gh: { subcommands: gh },
  // Helm 2, which asked its server, is long out of use.
  helm: { anyFlags: true, refine: (call) => /^version(?: --short| --client)*$/.test(lineOf(call)) || call.unlisted() },
};
