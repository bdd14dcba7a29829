/** Wrapping a packet at the sender, and unwrapping it at the receiver. */
import { quoteHost } from '@/lib/topology/quote';
import { trafficName, type Tunnel } from '@/lib/topology/traffic/tunnel';
import { originOf } from '@/lib/evidence/known';
import { cniProfile } from '@/lib/knowledge/cnis';
import { tunnelOn } from '@/lib/topology/links/devices';
import { deviceEntries, type Entry } from '@/lib/topology/links/entries';
import { expectedOfPeers } from '@/lib/topology/links/expected';
import { HostTables } from '@/lib/topology/links/host-tables';
import { allOf, fails, judgeEntry, passes, unknown, type End, type Judgement, type Leg } from './leg';

const SHOW_DEVICES = 'ip -d addr';

function tunnelDevice({ topology }: Leg, { machine, host }: End): Judgement {
  const device = tunnelOn(topology, machine);
  if (!device?.up) return unknown(`No tunnel device was seen to be up on ${host}.`, SHOW_DEVICES);
  return passes(`${device.name} is up.`, [quoteHost(device.origin, `${device.name}: up`)]);
}

/** Why the entries that were compared are not enough to tell where a wrapped packet goes. */
function beyondEntries({ topology, sender, receiver }: Leg, entries: Entry[]): Judgement[] {
  const { cni, dataPath } = topology.network;
  const { title, ebpf } = cniProfile(cni);
  if (ebpf) {
    const text = `${title} chooses the other end of the tunnel in eBPF, which Plumbline cannot read.`;
    return [unknown(text, ebpf.showTunnels)];
  }
  if (dataPath?.backend === 'wireguard') return [unknown("WireGuard's peers are not read.", 'sudo wg show')];
  const deciding = dataPath?.backend === 'ipip' ? 'route' : 'fdb';
  if (entries.some(({ kind }) => kind === deciding)) return [];
  const text = `It is not known where ${sender.host}'s tunnel sends packets for ${receiver.host}.`;
  return [unknown(text, 'ip neigh; bridge fdb show')];
}

export function wrapping(leg: Leg, tunnel: Tunnel | undefined, entries: Entry[]): Judgement {
  const { sender, receiver } = leg;
  if (!tunnel)
    return unknown('It is not known whether packets between nodes are wrapped, or how.', SHOW_DEVICES);
  const own = entries.filter(({ kind }) => kind !== 'route').map((entry) => judgeEntry(sender.host, entry));
  return allOf(
    [...own, ...beyondEntries(leg, entries), tunnelDevice(leg, sender)],
    `${sender.host} wraps it in ${trafficName(tunnel)} for ${receiver.underlay ?? receiver.host}.`,
  );
}

/** The sender's entries may match all that the cluster records, and the device still have another MAC. */
function addressedToDevice({ topology, sender, receiver }: Leg): Judgement[] {
  const { host, machine } = receiver;
  const vtep = expectedOfPeers(topology).get(host)?.vtep;
  if (!vtep) return [];
  const sent = HostTables.of(topology, sender.machine).neighbour(vtep.device, vtep.ip);
  const device = tunnelOn(topology, machine);
  if (!device?.mac) return [unknown(`The MAC of ${vtep.device} on ${host} was not seen.`, SHOW_DEVICES)];
  const own = quoteHost(originOf(device, 'mac'), `${device.name}: ${device.mac}`, device.mac);
  // Where the sender's entry was not seen, its own hop is already unknown.
  if (!sent?.mac || sent.mac === device.mac) return [passes(`${device.name} has ${device.mac}.`, [own])];
  const text = `${sender.host} addresses it to ${sent.mac}, but ${device.name} on ${host} has ${device.mac}.`;
  return [fails(text, [own, quoteHost(sent.origin, `${sent.ip} at ${sent.mac}`, sent.mac)])];
}

export function unwrapping(leg: Leg): Judgement {
  const { topology, receiver } = leg;
  const settings = deviceEntries(topology, receiver.machine).map((entry) => judgeEntry(receiver.host, entry));
  return allOf(
    [tunnelDevice(leg, receiver), ...addressedToDevice(leg), ...settings],
    `${receiver.host}'s tunnel device takes it and unwraps it.`,
  );
}
