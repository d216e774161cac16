import { UNKNOWN } from '../marks.ts';
import type { Behaviour } from './behaviour.ts';

const online = (reason: string): Behaviour => ({ risk: 'gated', reason, needs: ['network'] });
const unconfined = (reason: string): Behaviour => ({ risk: 'gated', reason, needs: ['outside'] });
const critical = (reason: string): Behaviour => ({ risk: 'critical', reason, needs: ['outside'] });

export const INSTALLS_OUTSIDE = 'installs outside the workspace';

const NODE_INSTALL =
  'npm,pnpm,yarn,bun install,i,in,ci,add,update,up,upgrade,uninstall,remove,rm,un,dedupe,install-test,it,clean-install';
const OWN_SETTINGS = 'trust,config,answer,env,sandbox,login,logout,mcp,pause,schedule,send,upgrade';

/**
 * Commands that need more than the sandbox gives; the first row that fits decides. A row is a program, its subcommands,
 * then perhaps an option that must be present. Commas separate alternatives and `*` stands for any text.
 */
export const GATED: [Behaviour, string[]][] = [
  [critical('runs as another user'), ['sudo,doas,pkexec,su,run0,sudoedit,runas']],
  [
    critical("changes devstation's own settings or approvals"),
    [`devstation* ${OWN_SETTINGS}`, `node,bun *devstation* ${OWN_SETTINGS}`],
  ],
  [critical("uses an environment's secrets"), ['devstation* * --env,--env=*', 'node,bun *devstation* * --env,--env=*']],
  [
    critical('runs whatever it says in another pane, outside the sandbox'),
    ['devstation*', 'node,bun *devstation*'].map((own) => `${own} pane send,split,grid,install,*${UNKNOWN}*`),
  ],
  [unconfined('reads your other terminal panes'), ['devstation pane list,read']],
  [
    critical('can damage the whole machine'),
    ['mkfs*,fdisk,parted,wipefs,shutdown,reboot,poweroff,halt', 'diskutil erase*,partition*'],
  ],
  [
    critical('prints credentials'),
    [
      'gh auth token',
      'gh auth status -t,--show-token',
      'gcloud auth print-*',
      'aws configure get,export-credentials',
      'az account get-access-token',
      'security find-*-password,dump-keychain,export',
      'secret-tool lookup,search',
      'gpg --export-secret-*',
      'npm token',
    ],
  ],
  [online('uses the network'), ['npm,pnpm,cargo publish --dry-run']],
  [
    critical('publishes'),
    [
      'npm,pnpm,yarn,bun,deno,jsr,cargo,poetry,uv,flit,hatch,pdm,lerna,changeset,vsce,ovsx,wrangler publish',
      'npm,pnpm unpublish,deprecate',
      'yarn npm publish',
      'cargo,gem yank',
      'twine upload',
      'python twine upload',
      'gem,docker,podman,helm,nuget push',
      'docker,podman image,compose,manifest push',
      'docker,podman --push',
      'dotnet nuget push',
      'mvn,mvnw deploy',
      'mvn,mvnw * deploy',
      'gradle,gradlew publish',
      'semantic-release,release-it',
      'gh release create,upload,edit,delete',
      'gh gist create',
      'gh repo create,edit --public,--visibility*',
      'wrangler,netlify,firebase,fly,flyctl,vercel deploy',
      'vercel --prod',
    ],
  ],
  [
    critical('deletes remote resources'),
    ['gh repo delete', 'terraform,tofu,pulumi destroy', 'kubectl delete', 'aws s3 rb', 'aws s3 rm --recursive'],
  ],
  [
    unconfined(INSTALLS_OUTSIDE),
    [
      `${NODE_INSTALL} -g,--global,--location=global`,
      'pip install,uninstall --user,--break-system-packages',
      'python pip install,uninstall --user,--break-system-packages',
      'uv pip install --system',
      'npm,pnpm,yarn,bun link',
      'yarn global',
      'cargo,go,gem,pipx,rustup,nvm,pyenv,asdf,mise,playwright install,uninstall',
      'rustup update,default',
      'rustup component,target,toolchain add,install',
      'uv tool,python install',
      'corepack enable',
      'apt,apt-get,dnf,yum,zypper,apk,brew,port,snap,winget,choco,scoop,conda,mamba,micromamba install,add,remove,uninstall,purge,update,upgrade,create',
      'pacman -S*,-R*,-U*',
    ],
  ],
  [
    online('installs packages'),
    [
      NODE_INSTALL,
      'yarn workspace * add,remove',
      'pip install,download,uninstall,wheel',
      'python pip install,download,uninstall,wheel',
      'uv pip install,sync,compile',
      'uv,poetry,pipenv,pdm install,add,remove,sync,lock,update',
      'cargo add,fetch,update,vendor',
      'go get',
      'go mod download,tidy,vendor',
      'bundle,composer,pod,deno install,update,add,require',
      'dotnet restore,add',
      'mix deps.get',
      'dart,flutter pub get,add,upgrade',
    ],
  ],
  [
    online('downloads and runs a package'),
    [
      'npx,bunx -y,--yes',
      'npx,bunx create-*,*@latest,*@next,*@*.*',
      'npm,pnpm,yarn,bun create',
      'npm init *',
      'pnpm,yarn dlx',
      'uvx,pnpx',
      'pipx run',
    ],
  ],
  [
    online('uses the network'),
    [
      'curl,wget,http,https,xh,aria2c,nc,ncat,netcat,socat,telnet,ftp,ping,dig,nslookup,host,traceroute,whois',
      'npm,pnpm,yarn view,info,show,search,outdated,audit',
      'pip index',
      'cargo search,info',
    ],
  ],
  [
    unconfined('uses your credentials outside the sandbox'),
    [
      'gh,glab,ssh,scp,sftp,ssh-add,ssh-copy-id,aws,gcloud,gsutil,az,kubectl,heroku,vercel,netlify,fly,flyctl,rclone',
      'rsync *:*',
      'rsync * *:*',
      'terraform,tofu,pulumi,helm init,plan,apply,up,install,upgrade',
      'npm,pnpm,yarn,cargo login,logout,adduser,whoami',
    ],
  ],
  [
    unconfined('acts outside the sandbox'),
    [
      'docker,docker-compose,podman,systemctl,service,launchctl,crontab,open,xdg-open,osascript',
      'devstation run,repo,resume',
    ],
  ],
];
