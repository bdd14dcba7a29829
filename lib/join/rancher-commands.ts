import { stringify } from 'yaml';
import { DEFAULTS, givenValue, OF_RKE2 } from '@/lib/topology/joins/rancher-flags';
import type { FixStep } from '@/lib/knowledge/fix';
import { API_PORT, RKE2_PORT } from '@/lib/net/ports';
import { sh } from '@/lib/util/shell';
import { joinEndpoint, joinsAsMaster, workingMaster, type JoinInput } from './endpoint';
import type { JoinCommands, Newcomer } from './types';

/** Not compared when a server joins, but a server without them deploys what the others left out. */
const SHARED = ['cni', 'disable'];

const tokenFile = ({ method }: Newcomer) => `/etc/rancher/${method}/join-token`;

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

function settingsOf(input: JoinInput): [string, string][] {
  const { newcomer } = input;
  const unknown = `SERVER:${newcomer.method === 'rke2' ? RKE2_PORT : API_PORT}`;
  return [
    ['server', `https://${joinEndpoint(input) ?? unknown}`],
    ['token-file', tokenFile(newcomer)],
    ['node-name', newcomer.name],
    ['node-ip', newcomer.address],
    ...serverSettings(input),
  ];
}

function stepsBefore({ newcomer, topology }: JoinInput): FixStep[] {
  const { name, method } = newcomer;
  const server = workingMaster(newcomer, topology);
  const file = tokenFile(newcomer);
  const compare = {
    text: `Plumbline sees only some of a server's settings. Give ${name} any other that this shows, apart from addresses, names, tokens and cluster-init.`,
    on: server?.name,
    command: `sudo sh -c 'cat /etc/rancher/${method}/config.yaml /etc/rancher/${method}/config.yaml.d/*'\nsystemctl cat ${method === 'k3s' ? 'k3s' : 'rke2-server'}`,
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

/** The installers take the newest release unless they are told the cluster's, such as "v1.30.4+k3s1". */
function releaseOf({ newcomer, topology: { install } }: JoinInput): string {
  const variable = `INSTALL_${newcomer.method.toUpperCase()}_VERSION`;
  const version = install.version ?? 'VERSION';
  const firstBuild = newcomer.method === 'k3s' ? '+k3s1' : '+rke2r1';
  return `${variable}=${install.version && !version.includes('+') ? version + firstBuild : version}`;
}

function commandsOf(input: JoinInput, command: string): JoinCommands {
  const { name, address, method } = input.newcomer;
  const balancer = { text: `If a balancer is in front of the servers, add ${address} to it.` };
  return {
    before: stepsBefore(input),
    join: { text: `Install ${method} at the cluster's version, and start it.`, on: name, command },
    after: joinsAsMaster(input.newcomer) ? [balancer] : [],
  };
}

const modeOf = (newcomer: Newcomer) => (joinsAsMaster(newcomer) ? 'server' : 'agent');

/** In a file rather than in the unit, so that a command that is typed later, such as a reset, has them too. */
function writeSettings(input: JoinInput): string[] {
  const folder = `/etc/rancher/${input.newcomer.method}/config.yaml.d`;
  const config = stringify(Object.fromEntries(settingsOf(input)), { version: '1.1', lineWidth: 0 });
  return [
    sh`sudo mkdir -p ${folder}`,
    sh`printf '%s\\n' ${config.trimEnd().split('\n')} | sudo tee ${folder}/50-join.yaml`,
  ];
}

export function k3sCommands(input: JoinInput): JoinCommands {
  const install = sh`curl -sfL https://get.k3s.io | sudo env ${releaseOf(input)} sh -s - ${modeOf(input.newcomer)}`;
  return commandsOf(input, [...writeSettings(input), install].join(' &&\n'));
}

export function rke2Commands(input: JoinInput): JoinCommands {
  const mode = modeOf(input.newcomer);
  const lines = [
    ...writeSettings(input),
    sh`curl -sfL https://get.rke2.io | sudo env ${releaseOf(input)} INSTALL_RKE2_TYPE=${mode} sh -`,
    sh`sudo systemctl enable --now rke2-${mode}.service`,
  ];
  return commandsOf(input, lines.join(' &&\n'));
}
