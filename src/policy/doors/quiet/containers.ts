import { valuesOf } from '../strict-flags.js';
import { type Check, noOperands, type QuietForms } from './form.js';
import { isName } from './words.js';

const COMPOSE_FILE = /^(\.\/)?(\w[\w.-]*\/)*[\w.-]*compose[\w.-]*\.ya?ml$/;
/** Compose takes `github.com/…` for a repository, and starts git to get it. */
const BEGINS_WITH_HOST = /^[\w-]+\.[^/]*\//;
const compose: Check = (read, _, { inert }) =>
  inert === true && valuesOf(read, '--file').every((file) => COMPOSE_FILE.test(file) && !BEGINS_WITH_HOST.test(file));

/** Compose reads the `.env` beside a file that is named, whatever it is then asked to do. */
const noProject: Check = (read) => read.operands.length === 0 && valuesOf(read, '--file').length === 0;

/** These are only compared with what is listed. Some versions split a filter at its commas. */
const COMPARES = /^(name|id|label!?|status|health|exited|dangling|publish|expose)=[^,]*$/;
/** Any other filter may name an image, which to Podman can be a file to open or a store to make, as `tarball:FILE` is. */
const dockerList: Check = (read) =>
  valuesOf(read, '--filter').every((filter) => COMPARES.test(filter) || isName(filter.replace(/^\w+=/, '')));

const LOGS = '-n,--tail= --since= --until= -t,--timestamps';
const COMPOSE_PS = '-a,--all -q,--quiet --format= --services --status= --no-trunc';
const COMPOSE_LOGS = `${LOGS} -f,--follow --no-color --no-log-prefix`;
const DOCKER_LIST =
  '-a,--all -q,--quiet -aq -f,--filter= --format= --no-trunc -l,--latest -n,--last= -s,--size --digests';

export const CONTAINERS: QuietForms = {
  'docker|podman ps|images': { flags: DOCKER_LIST, check: dockerList },
  'docker|podman container|image|volume|network ls|list': { flags: DOCKER_LIST, check: dockerList },
  'docker|podman info|version': { flags: '-f,--format=' },
  'docker|podman logs': { flags: `${LOGS} -f,--follow` },
  'docker|podman container logs': { flags: `${LOGS} -f,--follow` },
  'docker|podman system df': { flags: '-v,--verbose --format=' },
  'docker context ls|list|show': { flags: '--format=', check: noOperands },
  'docker|podman stats|port': { flags: '--no-stream --format=' },
  'docker compose ls|version': { flags: '-a,--all --format= --short', check: noProject },
  'docker compose ps|images': { flags: COMPOSE_PS, check: compose },
  'docker compose logs': { flags: COMPOSE_LOGS, check: compose },
  'docker-compose ps|images': { flags: COMPOSE_PS, check: compose },
  'docker-compose logs': { flags: COMPOSE_LOGS, check: compose },
};
