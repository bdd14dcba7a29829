import {
  INI_HEADER,
  InventoryError,
  readIni,
  readYaml,
  type Groups,
  type Variables,
} from './inventory-groups';
import type { Role } from '@/lib/evidence/facts';
import { canonicalIp } from '@/lib/net/range';
import { isLoopbackHost } from '@/lib/net/scope';
import { plainText } from '@/lib/parse/text';

export interface InventoryHost {
  name: string;
  /** The address that the cluster knows it by. */
  address?: string;
  /** `ansible_host`. Like `user`, it is as the file gave it: validate it before it reaches ssh. */
  sshHost?: string;
  user?: string;
  port?: number;
  roles: Role[];
  kubespray: boolean;
}

const groupNamed = (names: string) =>
  new RegExp(`^(?:(?:kube|k8s|kubernetes|k3s|rke2?)_?)?(?:${names})s?(?:_?(?:node|host|server)s?)?$`);

const ROLE_GROUPS: [RegExp, Role][] = [
  [groupNamed('master|control_?plane|controller|cp'), 'control-plane'],
  [/^(?:server|(?:k3s|rke2)_servers?)$/, 'control-plane'],
  [groupNamed('worker|node|minion|agent'), 'worker'],
  [groupNamed('etcd'), 'etcd'],
  [groupNamed('lb|load_?balancer|haproxy'), 'load-balancer'],
];
const KUBESPRAY_GROUP = /^(kube_(master|control_plane|node)|calico_rr)$/;
const JUMP_HOST = /^(bastion|jump_?(host|box))s?$/;

const plainName = (group: string) => group.toLowerCase().replaceAll('-', '_');

export const isClusterGroup = (group: string): boolean =>
  ROLE_GROUPS.some(([pattern]) => pattern.test(plainName(group)));

/** A host's groups, nearest first. */
function lineage({ groups }: Groups, own: Set<string>): string[] {
  const found = new Set(own);
  // A set's iterator also visits what is added on the way.
  for (const name of found) for (const parent of groups.get(name)?.parents ?? []) found.add(parent);
  found.delete('all');
  return [...found, 'all'];
}

function connectionOf(name: string, variables: Variables) {
  // A template's value is not known here.
  const value = (key: string) =>
    /[{%]/.test(variables[key] ?? '') ? undefined : variables[key] || undefined;
  const addresses = [value('ip'), value('ansible_host'), name].map((text) => canonicalIp(text ?? ''));
  const port = Number(value('ansible_port'));
  return {
    // Vagrant reaches every machine through a port on loopback.
    address: addresses.find((address) => address && !isLoopbackHost(address)),
    sshHost: value('ansible_host'),
    user: value('ansible_user'),
    port: Number.isInteger(port) && port > 0 && port < 2 ** 16 ? port : undefined,
  };
}

/** Without localhost and jump hosts, unless a group gives them a role. */
export function hostsOf(inventory: Groups): InventoryHost[] {
  const hosts = [...inventory.hosts].map(([name, host]) => {
    const groups = lineage(inventory, host.groups);
    const inherited = groups.map((group) => inventory.groups.get(group)?.variables ?? {}).reverse();
    const variables = Object.fromEntries([...inherited, host.variables].flatMap(Object.entries));
    return { name, groups: groups.map(plainName), connection: connectionOf(name, variables) };
  });
  const kubespray = hosts.some(({ groups }) => groups.some((group) => KUBESPRAY_GROUP.test(group)));
  return hosts.flatMap(({ name, groups, connection }) => {
    const held = ROLE_GROUPS.filter(([pattern]) => groups.some((group) => pattern.test(group)));
    const roles = [...new Set(held.map(([, role]) => role))];
    const isJumpHost = roles.length === 0 && [plainName(name), ...groups].some((it) => JUMP_HOST.test(it));
    return isJumpHost || isLoopbackHost(name) ? [] : { name, ...connection, roles, kubespray };
  });
}

function readInventory(text: string): Groups {
  const lines = text.split('\n');
  const first = lines.map((line) => line.trim()).find((line) => !/^([#;]|$)/.test(line)) ?? '';
  if (!INI_HEADER.test(first) && /^(---|\{|["']?[\w.-]+["']?:(\s|$))/.test(first)) return readYaml(text);
  const { inventory, foreign } = readIni(lines);
  if (foreign[0] !== undefined)
    throw new InventoryError(`line ${foreign[0] + 1} is neither a [group] nor a host with name=value pairs`);
  return inventory;
}

/** The hosts of an Ansible inventory, in INI or YAML. Throws an error that names the cause and quotes no value. */
export function parseInventory(text: string): InventoryHost[] {
  try {
    const hosts = hostsOf(readInventory(plainText(text)));
    if (hosts.length === 0) throw new InventoryError('it names no hosts other than localhost and bastions');
    return hosts;
  } catch (error) {
    if (!(error instanceof InventoryError)) throw error;
    throw new Error(`The inventory cannot be read: ${error.message}.`);
  }
}
