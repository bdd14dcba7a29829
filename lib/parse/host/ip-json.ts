import { z } from 'zod';
import type { LinkFact } from '@/lib/evidence/facts';
import type { Format, Found } from '@/lib/parse/format';
import type { Section } from '@/lib/parse/transcript/section';
import { interfaceAddresses, ipOf, macOf } from './addresses';
import { fdbSelectors } from './bridge-fdb';
import { ipCall, listsAll } from './ip-command';
import { addRoute, markWholeRoutes } from './ip-route';
import { jsonIn } from './json-blocks';
import { wordAfter } from './lines';
import { isUp } from './link-listing';
import { markWholeByDevice } from './neighbours';

const text = z.string().optional();
const number = z.number().optional();
const tunnel = z.object({ id: number, local: text, local6: text, link: text, port: number });

const link = z.object({
  ifname: text,
  flags: z.array(z.string()).optional(),
  mtu: number,
  address: text,
  master: text,
  addr_info: z.array(z.object({ local: text, prefixlen: number })).optional(),
  linkinfo: z.object({ info_kind: text, info_data: z.unknown().optional() }).optional(),
});
const route = z.object({
  dst: z.string(),
  type: text,
  gateway: text,
  dev: text,
  prefsrc: text,
  table: text,
  pref: text,
});
const neighbour = z.object({ dst: z.string(), dev: text, lladdr: text });
const fdb = z.object({ mac: z.string(), ifname: text, dst: text });

/** Each listing is known by how its first entry starts. */
const listings = <T>(found: Found, title: string, start: RegExp, entry: z.ZodType<T>) =>
  jsonIn(found, {
    title: `the output of ${title}`,
    isOne: (json) => start.test(json.slice(0, 400).replace(/\s/g, '')),
    schema: z.array(entry),
  });

function linkOf(
  name: string,
  { flags, mtu, master, address, addr_info, linkinfo }: z.infer<typeof link>,
): LinkFact {
  const vxlan = linkinfo?.info_kind === 'vxlan' ? tunnel.safeParse(linkinfo.info_data).data : undefined;
  return {
    name,
    up: flags && isUp(flags),
    mtu,
    master,
    mac: name === 'lo' ? undefined : macOf(address),
    addresses: addr_info?.flatMap(({ local, prefixlen }) => interfaceAddresses(`${local}/${prefixlen}`)),
    vxlan: vxlan && {
      vni: vxlan.id,
      local: ipOf(vxlan.local ?? vxlan.local6),
      device: vxlan.link,
      port: vxlan.port,
    },
  };
}

function readLinks(section: Section, found: Found): void {
  for (const { value, lines } of listings(found, 'ip -j addr', /^\[(?:\{\},)*\{"(?:ifindex|ifname)"/, link)) {
    for (const entry of value) if (entry.ifname) found.add('link', linkOf(entry.ifname, entry), lines[0]);
    const call = ipCall(section, 'link') ?? ipCall(section, 'address');
    if (listsAll(call) && !call?.family) found.whole('link');
  }
}

function readNeighbours(section: Section, found: Found): void {
  const selectors = ipCall(section, 'neighbour')?.selectors;
  for (const { value, lines } of listings(found, 'ip -j neigh', /^\[\{"dst":[^}]*"state":\[/, neighbour)) {
    for (const { dst, dev: device = wordAfter(selectors ?? [], 'dev'), lladdr } of value) {
      const ip = ipOf(dst);
      if (ip && device) found.add('neighbour', { ip, device, mac: macOf(lladdr) ?? null }, lines[0]);
    }
    markWholeByDevice(found, 'neighbour', selectors);
  }
}

function readRoutes(section: Section, found: Found): void {
  const call = ipCall(section, 'route');
  if (call?.selectors[0] === 'get') return;
  for (const { value, lines } of listings(
    found,
    'ip -j route',
    /^\[\{(?:"type":"\w+",)?"dst":[^}]*"flags"/,
    route,
  )) {
    for (const { dst, gateway, prefsrc, ...rest } of value)
      addRoute(found, { ...rest, to: dst, via: gateway, src: prefsrc }, call, lines.slice(0, 1));
    markWholeRoutes(found, call);
  }
}

function readFdb(section: Section, found: Found): void {
  const selectors = fdbSelectors(section);
  for (const { value, lines } of listings(found, 'bridge -j fdb', /^\[\{"mac":[^}]*"flags"/, fdb)) {
    for (const { mac, ifname: device = wordAfter(selectors ?? [], 'dev'), dst } of value) {
      const to = ipOf(dst);
      if (to && device) found.add('fdb', { mac, device, to }, lines[0]);
    }
    markWholeByDevice(found, 'fdb', selectors);
  }
}

export const ipJson: Format = {
  name: 'ip -j',
  read(section, found) {
    if (!section.raw.includes('{') && !section.raw.includes('[]')) return;
    for (const read of [readLinks, readNeighbours, readRoutes, readFdb]) read(section, found);
  },
};
