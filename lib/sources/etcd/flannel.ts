import { posix } from 'node:path';
import type { Entry, EtcdClient } from './client';
import { isOtherProtocol, type Answering } from './endpoint';
import type { Reading } from './reading';
import { v2Client } from './v2';
import { parseFlannelConfig } from '@/lib/parse/flannel-config';
import { leaseSubnets, parseFlannelLease } from '@/lib/parse/flannel-lease';
import { failureOf } from '@/lib/sources/failure';
import { isPresent, unique } from '@/lib/util/collections';

const DEFAULT_PREFIX = '/coreos.com/network';
const RED_HAT_PREFIX = '/atomic.io/network';

interface Prefix {
  prefix: string;
  configured: boolean;
}

function prefixesToRead(reading: Reading, setting: string | undefined): Prefix[] {
  // flanneld cleans its prefix in the same way.
  let configured = setting?.trim() ? posix.normalize(setting.trim()).replace(/(?<=.)\/$/, '') : undefined;
  if (configured && posix.join('/', configured, '/').startsWith('/registry/')) {
    reading.problems.push({
      code: 'configuration',
      subject: configured,
      message: `The flannel prefix ${configured} is where Kubernetes keeps its objects, which Plumbline never reads.`,
      hint: "Give the value of flanneld's --etcd-prefix.",
    });
    configured = undefined;
  }
  const prefixes = unique([configured, DEFAULT_PREFIX, RED_HAT_PREFIX].filter(isPresent));
  return prefixes.map((prefix) => ({ prefix, configured: prefix === configured }));
}

/** A value that cannot be understood is a problem of that key alone. */
function parseKey<T>(reading: Reading, key: string, parse: () => T): T | undefined {
  try {
    return parse();
  } catch (error) {
    const reason = error instanceof Error ? error.message : String(error);
    reading.problems.push({ code: 'malformed', subject: key, message: `${key}: ${reason}` });
    return undefined;
  }
}

function leaseOf(reading: Reading, { key, value }: Entry) {
  const subnets = parseKey(reading, key, () => leaseSubnets(posix.basename(key)));
  // The key holds its subnet even when the value does not say for whom.
  return subnets && { subnets, ...parseKey(reading, key, () => parseFlannelLease(value)) };
}

async function readPrefix(
  reading: Reading,
  client: EtcdClient,
  { prefix, configured }: Prefix,
): Promise<void> {
  const { store } = client;
  const [configKey, leaseFolder] = [posix.join(prefix, 'config'), posix.join(prefix, 'subnets')];
  const [text, entries] = await Promise.all([client.get(configKey), client.list(leaseFolder)]);
  const hasConfig = text !== undefined;
  const config = hasConfig ? parseKey(reading, configKey, () => parseFlannelConfig(text)) : undefined;
  const leases = entries.map((entry) => leaseOf(reading, entry)).filter(isPresent);

  // The lookup vouches for this prefix only, so no listing here is whole.
  const from = (key: string) => ({
    origin: reading.origin(`${key} (${store.slice(-2)} store)`),
    whole: false,
  });
  reading.observations.push(
    { kind: 'flannelLookup', ...from(prefix), facts: [{ store, prefix, configured, hasConfig }] },
    {
      kind: 'flannelConfig',
      ...from(configKey),
      facts: config ? [{ ...config, store, location: prefix }] : [],
    },
    {
      kind: 'flannelLease',
      ...from(leaseFolder),
      facts: leases.map((lease) => ({ ...lease, store, prefix })),
    },
  );
}

/** The v2 API is usually off, and a port that is only for gRPC hangs up on it. */
async function isServed(v2: EtcdClient, endpoint: string): Promise<boolean> {
  return v2.get(`${DEFAULT_PREFIX}/config`).then(
    () => true,
    (error: unknown) => !isOtherProtocol(failureOf(error, endpoint)),
  );
}

/** flannel's config and leases, from the v3 and the v2 store: the two share no keys. */
export async function readFlannel(
  reading: Reading,
  from: Answering,
  setting: string | undefined,
): Promise<void> {
  const { client, connection, endpoint } = from;
  const prefixes = prefixesToRead(reading, setting);
  async function readStore(store: EtcdClient) {
    for (const each of prefixes) {
      await reading.attempt(each.prefix, endpoint, () => readPrefix(reading, store, each));
    }
  }
  await readStore(client);
  const v2 = v2Client(connection);
  if (client.store === 'etcd-v3' && (await isServed(v2, endpoint))) await readStore(v2);
}
