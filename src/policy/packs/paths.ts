import { SELF_RUNNING } from '../../files/self-running.js';
import { hostPatterns } from '../../hosts/paths.js';

export const under = (start: string, names: string) => names.split(/\s+/).map((name) => `${start}/${name}`);

export const CREDENTIALS = [
  ...under('~', '.ssh .gnupg .aws .azure .kube .oci .docker/config.json .password-store .vault-token .npmrc'),
  ...under(
    '~',
    '.cargo/credentials* .gem/credentials .m2/settings.xml .terraform.d .terraformrc .gradle/gradle.properties .my.cnf .*_history .mozilla',
  ),
  ...hostPatterns('credentials'),
  ...under('~/.config', 'gcloud gh hub glab-cli op rclone sops git/credentials google-chrome chromium'),
  ...under('~', '.local/share/keyrings .cache/huggingface/token Library/Keychains'),
  ...under('**', '.env .env.* .envrc .netrc .npmrc .pypirc .pgpass .git-credentials .ssh .aws/credentials'),
  ...under('**', 'id_rsa id_dsa id_ecdsa id_ed25519 credentials.json'),
  ...under('**', '*.pem *.key *.p12 *.pfx *.keystore *.tfstate'),
  ...under('/etc', 'shadow* gshadow* ssh/*_key ssl/private'),
  ...under('/proc', '**/environ */mem kcore'),
  ...under('/dev', 'sd* vd* xvd* nvme* disk* rdisk* mmcblk* dm-* mapper md* loop* mem kmem'),
  '/run/secrets',
];

/** Named like credentials, and made to be shared. */
export const SAMPLES = [
  ...under('**', '.env.example .env.sample .env.template .env.dist .env.*.example .env.*.sample .env.*.template'),
  '~/.ssh/*.pub',
];

/** What a shell, git, an editor, a build server or the system runs or obeys without being asked. */
export const RUN_BY_TOOLS = [
  ...under('**', '.git/hooks .git/config .git/config.worktree .git/modules .git/info/attributes .gitconfig'),
  ...SELF_RUNNING.map((name) => `**/${name}`),
  ...under('**', '.github/workflows .github/actions .gitlab-ci.yml .circleci .gitmodules .venv/bin venv/bin'),
  // Each can name a program that even `--version` runs.
  ...under(
    '**',
    '.cargo/config .cargo/config.toml rust-toolchain rust-toolchain.toml .yarnrc .yarnrc.yml .pnpmfile.cjs',
  ),
  ...under('**', '.bashrc .bash_profile .bash_login .profile .zshrc .zshenv .zprofile'),
  ...under('**', 'sitecustomize.py usercustomize.py site-packages/*.pth node_modules/holdpoint node_modules/.bin'),
  ...under('~', '.config/fish .config/git .config/autostart .config/systemd Library/LaunchAgents'),
  ...under('~', '.bash_aliases .bash_logout .zlogin .zlogout .config/environment.d .vimrc .tmux.conf .local/bin'),
  ...under('~', 'bin .cargo/bin .oh-my-zsh .vim .config/nvim .emacs .emacs.d .config/direnv .xprofile .xinitrc'),
  ...under('~', '.Rprofile .Renviron .ipython/profile_default .config/Code/User/settings.json'),
  '~/Library/Application Support/Code/User/settings.json',
  ...under('~', '.zsh .zshrc.d .bashrc.d .profile.d .zpreztorc .xonshrc'),
  // Each names code, or where code comes from, for every project.
  ...under('~', '.gradle/init.d .gradle/init.gradle* .config/pip .pip .config/uv .condarc .gemrc .bunfig.toml'),
  // Start-up files commonly read these.
  ...under('~', '.zshrc.local .zshenv.local .bashrc.local .gitconfig.local .vimrc.local .tmux.conf.local'),
  ...under('~', '.aliases .zsh_aliases .exports .functions .p10k.zsh .fzf.zsh .fzf.bash'),
  ...under('~/.config', 'zsh bash shell nushell powershell tmux vim emacs mise opencode'),
  // A public key may be read, but whoever replaces it is let in wherever it is installed next.
  '~/.ssh/*.pub',
  '~/.local/share/systemd',
  ...under('/usr', 'local/bin local/sbin lib/systemd'),
  ...under('/etc', 'ssh pam.d environment bash.bashrc zsh init.d rc.local'),
  ...under('/etc', 'crontab cron*/** sudoers sudoers.d profile profile.d systemd ld.so.preload passwd hosts'),
  '/var/spool/cron',
];

export const LOADED_BY_AGENTS = hostPatterns('autoloaded');

export const RUN_LATER = [...RUN_BY_TOOLS, ...LOADED_BY_AGENTS];
