// Where programs keep credentials, beside the places that the packs ask about.
import { under } from '../policy/packs/paths.js';

const OF_CLOUDS = [
  ...under(
    '~',
    `.docker .fly .pulumi .wrangler .gsutil .boto .s3cfg .mc/config.json .aliyun .bluemix .cf/config.json .cloudflared .ngrok2
     .railway/config.json .netlify/config.json .vercel/auth.json .supabase/access-token .expo/state.json .modal.toml
     .argocd .serverlessrc .tofurc .talos .tsh .chef .ansible/galaxy_token .twilio-cli .sentryclirc .wakatime.cfg
     .minikube/{profiles,machines,certs,*.key}`,
  ),
  ...under(
    '~/.config',
    `doctl netlify vercel .wrangler heroku stripe configstore hcloud scw linode-cli ngrok argocd opentofu
     containers/auth.json helm/registry`,
  ),
  '~/.local/share/com.vercel.cli',
];

const OF_CODE_HOSTS_AND_REGISTRIES = [
  ...under(
    '~',
    `.git-credentials .gitcookies .cache/git .subversion/auth .cvspass .circleci/cli.yml .travis/config.yml .jfrog .vsce
     .gradle/gradle.properties .m2/settings-security.xml .sbt/.credentials .ivy2/.credentials .bundle/config .hex/hex.config
     .composer/auth.json .pub-cache/credentials.json`,
  ),
  ...under(
    '~/.config',
    `tea github-copilot goreleaser pypoetry/auth.toml composer/auth.json pnpm/auth.ini dart/pub-credentials.json
     dart/pub-tokens.json`,
  ),
  ...under('~/.local/share', 'gem/credentials uv/credentials'),
];

const OF_DATA_AND_MODELS = [
  ...under(
    '~',
    `.mylogin.cnf .pg_service.conf .databrickscfg .bigquery.v2.token .snowflake .snowsql/config .dbt/profiles.yml .Renviron
     .kaggle .kaggle/{kaggle.json,access_token} .cache/huggingface/stored_tokens .ollama/id_ed25519`,
  ),
  '~/.config/io.datasette.llm/keys.json',
];

const OF_SECRET_STORES_AND_WALLETS = [
  ...under('~', '.1password .pki .doppler .infisical .step/secrets .electrum .ethereum/keystore .foundry/keystores'),
  ...under('~/.config', 'age solana/id.json'),
  '~/.config/Bitwarden CLI',
  '~/.local/share/kwalletd',
];

const OF_MAIL_AND_BROWSERS = [
  ...under(
    '~',
    '.thunderbird .authinfo .msmtprc .fetchmailrc .mbsyncrc .smbcredentials snap/{firefox,chromium}/common',
  ),
  ...under('~/.config', 'mozilla BraveSoftware microsoft-edge Slack discord Signal Code/User/globalStorage'),
  ...under('~/.var/app', 'org.mozilla.firefox org.chromium.Chromium com.google.Chrome'),
];

/** Histories hold what was typed, and the others hold variables. */
const OF_SHELLS = [
  ...under('~', '.histfile .zhistory .zsh_sessions .bash_sessions'),
  ...under('~/.config', 'environment.d fish/conf.d fish/fish_variables'),
  ...under('~/.local/share', 'atuin fish/fish_history'),
];

export const MORE_CREDENTIALS = [
  ...OF_CLOUDS,
  ...OF_CODE_HOSTS_AND_REGISTRIES,
  ...OF_DATA_AND_MODELS,
  ...OF_SECRET_STORES_AND_WALLETS,
  ...OF_MAIL_AND_BROWSERS,
  ...OF_SHELLS,
  // Windows' home directories, as WSL sees them.
  '/mnt/?/Users/*/{.ssh,.aws,.azure,.kube,.docker,.git-credentials}',
];

/** Each names a file or a directory of credentials. */
export const CREDENTIAL_VARIABLES =
  `KUBECONFIG AWS_SHARED_CREDENTIALS_FILE AWS_WEB_IDENTITY_TOKEN_FILE AWS_CONFIG_FILE GOOGLE_APPLICATION_CREDENTIALS CLOUDSDK_CONFIG
  AZURE_CONFIG_DIR OCI_CLI_CONFIG_FILE DOCKER_CONFIG REGISTRY_AUTH_FILE HELM_REGISTRY_CONFIG GH_CONFIG_DIR GLAB_CONFIG_DIR GNUPGHOME
  NETRC PGPASSFILE KRB5CCNAME PASSWORD_STORE_DIR SOPS_AGE_KEY_FILE TF_CLI_CONFIG_FILE PULUMI_HOME RCLONE_CONFIG HF_TOKEN_PATH
  BOTO_CONFIG DATABRICKS_CONFIG_FILE HISTFILE`.split(/\s+/);
