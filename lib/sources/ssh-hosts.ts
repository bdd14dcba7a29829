import { readNamedFile } from './local-file';
import { canonicalIp } from '@/lib/net/range';
import { hostOf, isMetadataAddress } from '@/lib/net/scope';
import { parseInventory } from '@/lib/parse/cluster/inventory';
import { decodeText } from '@/lib/parse/text';

/** A host to log in to. No part of it can pass for an option, a shell command or a path. */
export interface SshHost {
  /** What messages and the report's folder call it. */
  name: string;
  address: string;
  user?: string;
  port?: number;
}

const NAME = /^\w[\w.-]{0,252}$/;
const USER = /^\w[\w.@-]{0,63}$/;

function refuseOddHost(host: string): void {
  if (!NAME.test(host) && !(/^[\da-f:.]+$/i.test(host) && canonicalIp(host)))
    throw new Error(
      `${JSON.stringify(host)} is not a host name or an address. A port goes in ~/.ssh/config.`,
    );
  // hostOf also reads an address that is written as one number.
  const ip = canonicalIp(hostOf(host) ?? host);
  if (ip && isMetadataAddress(ip))
    throw new Error(`${host} is a link-local or cloud metadata address, which Plumbline never contacts.`);
}

function checked(host: SshHost): SshHost {
  refuseOddHost(host.name);
  refuseOddHost(host.address);
  if (host.user !== undefined && !USER.test(host.user))
    throw new Error(`The user name for ${host.name} holds characters that a login name does not.`);
  return host;
}

/** Reads "[user@]host". */
export function typedHost(text: string): SshHost {
  const at = text.lastIndexOf('@');
  const address = text.slice(at + 1).replace(/^\[(.*)\]$/, '$1');
  return checked({ name: address, address, user: at < 0 ? undefined : text.slice(0, at) });
}

/** Takes only the host, user and port: an inventory's other variables can hold commands. */
export async function inventoryHosts(file: string): Promise<SshHost[]> {
  const text = decodeText(await readNamedFile('inventory', file));
  return parseInventory(text).map(({ name, sshHost = name, user, port }) =>
    checked({ name, address: sshHost, user, port }),
  );
}
