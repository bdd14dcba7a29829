import { stringify } from 'yaml';
import { DEFAULTS, givenValue, OF_RKE2 } from '@/lib/topology/joins/rancher-flags';
import { chain } from '@/lib/fixes/commands';
import type { FixStep } from '@/lib/knowledge/fix';
import { k3s } from '@/lib/knowledge/installers/k3s';
import type { RancherId } from '@/lib/knowledge/installers/rancher';
import { rke2 } from '@/lib/knowledge/installers/rke2';
import { API_PORT, RKE2_PORT } from '@/lib/net/ports';
import { sh } from '@/lib/util/shell';
import { joinEndpoint, joinsAsMaster, workingMaster, type JoinInput } from './endpoint';
import type { JoinCommands } from './types';

/** Not compared when a server joins, but a server without them deploys what the others left out. */
const SHARED = ['cni', 'disable'];

const DISTRIBUTIONS = {
  k3s: {
    serverUnit: k3s.units.server,
    port: API_PORT,
    firstBuild: '+k3s1',
    install: (version: string, mode: string) => [
      sh`curl -sfL https://get.k3s.io | sudo env ${`INSTALL_K3S_VERSION=${version}`} sh -s - ${mode}`,
    ],
  },
  rke2: {
    serverUnit: rke2.units.server,
    port: RKE2_PORT,
    firstBuild: '+rke2r1',
    install: (version: string, mode: string) => [
      sh`curl -sfL https://get.rke2.io | sudo env ${`INSTALL_RKE2_VERSION=${version}`} INSTALL_RKE2_TYPE=${mode} sh -`,
      sh`sudo systemctl enable --now rke2-${mode}.service`,
    ],
  },
};

const tokenFile = (method: RancherId) => `/etc/rancher/${method}/join-token`;

/** What the other servers were started with, and every server must agree on. */
function serverSettings({ newcomer, topology }: JoinInput): [string, string][] {
  const server = workingMaster(newcomer, topology);
  if (!server || !joinsAsMaster(newcomer)) return [];
  const critical = [...DEFAULTS.keys()].filter(
    // That one is no flag: it follows from "disable".
    (flag) => flag !== 'disable-service-lb' && (newcomer.method === 'k3s' || OF_RKE2.test(flag)),
  );
  return [...critical, ...SHARED].flatMap((flag): [string, string][] => {
    const value = givenValue(server, flag)?.value;
    return value ? [[flag, value]] : [];
  });
}

/** In a file rather than in the unit, so that a command that is typed later, such as a reset, has them too. */
function writeSettings(method: RancherId, input: JoinInput): string[] {
  const folder = `/etc/rancher/${method}/config.yaml.d`;
  const settings = {
    server: `https://${joinEndpoint(input) ?? `SERVER:${DISTRIBUTIONS[method].port}`}`,
    'token-file': tokenFile(method),
    'node-name': input.newcomer.name,
    'node-ip': input.newcomer.address,
    ...Object.fromEntries(serverSettings(input)),
  };
  const config = stringify(settings, { version: '1.1', lineWidth: 0 });
  return [
    sh`sudo mkdir -p ${folder}`,
    sh`printf '%s\\n' ${config.trimEnd().split('\n')} | sudo tee ${folder}/50-join.yaml`,
  ];
}

function stepsBefore(method: RancherId, { newcomer, topology }: JoinInput): FixStep[] {
  const { name } = newcomer;
  const server = workingMaster(newcomer, topology);
  const file = tokenFile(method);
  const compare = {
    text: `Plumbline sees only some of a server's settings. Give ${name} any other that this shows, apart from addresses, names, tokens and cluster-init.`,
    on: server?.name,
    command: `sudo sh -c 'cat /etc/rancher/${method}/config.yaml /etc/rancher/${method}/config.yaml.d/*'\nsystemctl cat ${DISTRIBUTIONS[method].serverUnit}`,
  };
  return [
    {
      text: "On a server, print the token. Use all of it: the part that starts with K10 pins the cluster's CA.",
      on: server?.name,
      command: sh`sudo cat ${`/var/lib/rancher/${method}/server/${joinsAsMaster(newcomer) ? 'token' : 'agent-token'}`}`,
    },
    {
      text: 'Save it where only root can read it: run this, paste the token, and press Enter.',
      on: name,
      command: sh`sudo mkdir -p ${`/etc/rancher/${method}`} && sudo sh -c ${`umask 077; head -n 1 >${file}`}`,
    },
    ...(joinsAsMaster(newcomer) ? [compare] : []),
  ];
}

export function rancherCommands(method: RancherId, input: JoinInput): JoinCommands {
  const { newcomer, topology } = input;
  const { firstBuild, install } = DISTRIBUTIONS[method];
  const { version } = topology.install;
  // The installers take the newest release unless they are told the cluster's, such as "v1.30.4+k3s1".
  const release = version && !version.includes('+') ? version + firstBuild : (version ?? 'VERSION');
  const isServer = joinsAsMaster(newcomer);
  const command = chain(...writeSettings(method, input), ...install(release, isServer ? 'server' : 'agent'));
  return {
    before: stepsBefore(method, input),
    join: { text: `Install ${method} at the cluster's version, and start it.`, on: newcomer.name, command },
    after: isServer
      ? [{ text: `If a balancer is in front of the servers, add ${newcomer.address} to it.` }]
      : [],
  };
}
