// One program is often installed under several names, or stands in for another under that one's name.

const NAMES = `yarn yarnpkg; pnpm pn; pnpx pnx; node nodejs; bazel bazelisk; mvn mvnd; conda mamba micromamba;
  terraform tofu; docker podman nerdctl; docker-compose podman-compose; kubectl oc; sf sfdx; mc mcli; hf huggingface-cli;
  mysql mariadb; mongo mongosh; redis-cli valkey-cli; redis-server valkey-server; pwsh powershell;
  7z 7za 7zr 7zz; bat batcat; fd fdfind; vi vim nvim; nc ncat netcat; awk gawk mawk nawk; yum dnf microdnf`;

const FIRST_NAMES = new Map(
  NAMES.split(/;\s+/).flatMap((group) => group.split(' ').map((name, _, [first]) => [name, first] as const)),
);

/** MariaDB renamed each of MySQL's tools: `mysqldump` is `mariadb-dump`, and `mysql_upgrade` is `mariadb-upgrade`. */
const firstNameOf = (name: string) => FIRST_NAMES.get(name) ?? name.replace(/^(?:mysql_?|mariadb-?)/, 'mysql');

/** Whether the two may start the same program. That depends on the machine, so it is only a reason to ask. */
export const mayBeSameProgram = (one: string, other: string) => firstNameOf(one) === firstNameOf(other);
