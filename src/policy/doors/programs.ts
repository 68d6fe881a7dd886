// Which programs leave the sandbox. git is not among them: it runs inside, and only its transfers leave.

/** These need the user's identity or a daemon for nearly all that they do. */
const LEAVING = `gh glab docker docker-compose podman kubectl oc helm ssh scp sftp ansible ansible-playbook
  aws eksctl gcloud gsutil bq az doctl terraform tofu terragrunt pulumi cdk sam serverless sls
  vercel netlify fly flyctl heroku wrangler firebase railway supabase eas argocd stripe`.split(/\s+/);

const NPM_ACCOUNT = ['publish', 'unpublish', 'deprecate', 'dist-tag', 'owner', 'access', 'whoami'];

/** Programs that stay inside unless one of these words is among their arguments. */
export const INSIDE_UNLESS: Record<string, string[]> = {
  npm: NPM_ACCOUNT,
  pnpm: NPM_ACCOUNT,
  yarn: ['publish'],
  bun: ['publish'],
  cargo: ['publish', 'yank', 'owner'],
  twine: ['upload'],
  uv: ['publish'],
  poetry: ['publish'],
  gem: ['push', 'yank', 'owner'],
  mvn: ['deploy'],
  dotnet: ['push'],
  mix: ['hex.publish'],
  goreleaser: ['release'],
  ...Object.fromEntries(
    'hatch flit pdm deno vsce lerna gradle dart flutter'.split(' ').map((name) => [name, ['publish']]),
  ),
};

/** The names that get a stand-in on the sandbox's `PATH`. */
export const DOOR_PROGRAMS: readonly string[] = [...LEAVING, ...Object.keys(INSIDE_UNLESS)];

/** After one of these, a word such as `publish` names a script, a package or a test. */
const TAKES_A_NAME =
  /^(run|run-script|exec|x|dlx|test|t|bench|i|install|add|remove|uninstall|view|info|search|help|task|--)$/;
const LOCAL_SUBCOMMANDS: Record<string, RegExp> = {
  terraform: /^(fmt|validate|version)$/,
  tofu: /^(fmt|validate|version)$/,
  helm: /^(template|lint|create|package|version|dependency|dep)$/,
  kubectl: /^kustomize$/,
  wrangler: /^(dev|types)$/,
  gh: /^(version|help|completion)$/,
  cdk: /^(synth|init)$/,
  sam: /^(build|init|validate)$/,
  pulumi: /^version$/,
  netlify: /^(dev|build)$/,
  firebase: /^emulators:/,
  supabase: /^(init|(migration|functions|test) new)$/,
};
/** With one of these, a program needs nobody's identity. */
const LOCAL_FLAGS: Record<string, string> = {
  terraform: '-backend=false',
  tofu: '-backend=false',
  wrangler: '--dry-run',
  'ansible-playbook': '--syntax-check',
  goreleaser: '--snapshot',
};
/** What follows these is another program's command line. */
const PASSES_ON = /^(ssh|run|exec)$/;

function onlyPrintsHelp(argv: readonly string[]): boolean {
  if (argv.length === 2 && /^(--?version|-V)$/.test(argv[1] ?? '')) return true;
  // To ssh and its like, `help` would be a machine's name.
  if (argv[1] === 'help' && !/^(ssh|scp|sftp|ansible)/.test(argv[0] ?? '')) return true;
  const words = argv.slice(0, -1);
  const asksForHelp = argv[0] === 'aws' ? /^(--help|-h|help)$/ : /^(--help|-h)$/;
  return (
    asksForHelp.test(argv.at(-1) ?? '') && words.every((word, at) => /^[a-z]/.test(word) && !passesOn(word, words, at))
  );
}

const passesOn = (word: string, words: readonly string[], at: number) => PASSES_ON.test(word) && at < words.length - 1;

/** Whether a stand-in sends these arguments through the door. Whatever stays inside has no credentials. */
export function leavesSandbox(argv: readonly string[]): boolean {
  const [program = '', ...args] = argv;
  if (!DOOR_PROGRAMS.includes(program) || onlyPrintsHelp(argv)) return false;
  if (args.some((word) => word === LOCAL_FLAGS[program])) return false;
  const leavingWords = INSIDE_UNLESS[program];
  const operands = args.filter((word) => !word.startsWith('-'));
  if (!leavingWords)
    return ![1, 2].some((count) => LOCAL_SUBCOMMANDS[program]?.test(operands.slice(0, count).join(' ')));
  const first = args.find((word) => leavingWords.includes(word) || TAKES_A_NAME.test(word));
  if (first === undefined || !leavingWords.includes(first) || args.includes('--dry-run')) return false;
  // A package's owners and tags are public.
  return !/^(ls|list|ls-\w+)$/.test(args[args.indexOf(first) + 1] ?? '');
}
