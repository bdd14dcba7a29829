/** Steps that change which k3s or RKE2 servers make up the embedded etcd. */
import { rancherSetting, profileOn } from '@/lib/topology/rancher';
import type { FixStep } from '@/lib/knowledge/fix';
import { configOf, RANCHER_CONFIGS } from '@/lib/knowledge/installers/rancher';
import { NOW } from '@/lib/knowledge/saving';
import { API_PORT, RKE2_PORT } from '@/lib/net/ports';
import { urlAt } from '@/lib/topology/etcd/access';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';
import { databaseFolder, serverFolder, serverSetting } from './datastore';

/** What a reset writes into etcd, or finds the data by. */
const IDENTITY = ['node-ip', 'node-name', 'flannel-iface', 'data-dir'];

const serverOn = ({ facts, install }: Topology, host: string) => {
  const { id: program, units, datastore } = profileOn(facts.host(host), install);
  const stop = datastore.embedded?.stop ?? sh`sudo systemctl stop ${units.server}`;
  const port = program === 'rke2' ? RKE2_PORT : API_PORT;
  return { program, unit: units.server, stop, port, config: configOf(program) };
};

/** The other servers that are known to run etcd. */
export const otherServers = ({ machines }: Topology, host: string): string[] =>
  machines.all.filter(({ name, roles }) => name !== host && roles.has('etcd')).map(({ name }) => name);

export const stopServer = (topology: Topology, on: string, text: string): FixStep => ({
  text,
  on,
  command: serverOn(topology, on).stop,
  harm: 'outage',
});

/** A command that is typed reads the config file, but not the unit's flags. RKE2's unit has none. */
function unitFlags(topology: Topology, host: string, given: Record<string, string>): string[] {
  const isK3s = serverOn(topology, host).program === 'k3s';
  return IDENTITY.flatMap((name) => {
    const setting = rancherSetting(topology.facts.host(host), name);
    const value = serverSetting(topology, host, name);
    const isInUnit = setting ? !setting.file?.includes('config.yaml') : isK3s;
    return value && isInUnit ? [`--${name}=${given[name] ?? value}`] : [];
  });
}

interface Reset {
  /** To restore, instead of keeping the data that the server has. */
  snapshot?: string;
  /** Settings that have changed since the evidence was taken. */
  changed?: Record<string, string>;
}

/** Makes a server the only member of etcd. Its data must have been copied. */
export function resetServer(
  topology: Topology,
  on: string,
  { snapshot, changed = {} }: Reset = {},
): FixStep[] {
  const { program, unit, config, stop } = serverOn(topology, on);
  const flags = [
    '--cluster-reset',
    ...(snapshot ? [`--cluster-reset-restore-path=${snapshot}`, '--etcd-s3=false'] : []),
    ...unitFlags(topology, on, changed),
  ];
  return [
    {
      text: `Take "server:" out of its config: ${program} refuses a reset while that is set.`,
      on,
      command: sh`sudo find ${`${RANCHER_CONFIGS}/${program}`} -path ${`${config}*`} -type f -exec sed -i -E ${'s/^"?server"?:/# &/'} {} +`,
    },
    {
      text: 'Read the flags of its unit, and add any that the next command lacks, apart from --server.',
      on,
      command: sh`systemctl cat ${unit}`,
    },
    {
      text: snapshot
        ? 'Restore the snapshot, with this server as the only member, and start it.'
        : 'Reset etcd to this one member, and start it.',
      on,
      command: [stop, sh`sudo ${program} server ${flags}`, sh`sudo systemctl start ${unit}`].join(' && '),
      harm: 'data-loss',
    },
  ];
}

/** A server that has neither data nor "server:" founds a cluster of its own. The founder was given no token either. */
export function pointAtServer(topology: Topology, on: string, other: string): FixStep {
  const { config, port } = serverOn(topology, on);
  const url = urlAt('https', topology.machines.named(other)?.addresses[0] ?? other, port);
  const lines = [`server: ${url}`, 'cluster-init: false', `token-file: ${serverFolder(topology, on)}/token`];
  return {
    text: `Point ${on} at ${other} with "server:", so that it joins rather than founds a cluster. A --server in its unit must name ${other} too.`,
    on,
    command: sh`sudo mkdir -p ${config}.d && printf '%s\\n' ${lines} | sudo tee ${config}.d/90-rejoin.yaml`,
  };
}

/** Brings a server back into an etcd that no longer counts it. */
export function rejoinServer(topology: Topology, on: string, other: string): FixStep[] {
  const { unit, stop } = serverOn(topology, on);
  const db = databaseFolder(topology, on);
  return [
    {
      text: `${on} must not run with its old data. If it is to come back, move its server/db aside first.`,
      on,
      command: `${stop} && ${sh`sudo mv -T ${db} ${`${db}-old-`}`}${NOW}`,
      harm: 'data-loss',
    },
    pointAtServer(topology, on, other),
    { text: `Start it, and wait until ${on} is Ready.`, on, command: sh`sudo systemctl start ${unit}` },
  ];
}
