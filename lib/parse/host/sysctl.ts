import type { Format, Found } from '@/lib/parse/format';
import type { Line, Section } from '@/lib/parse/transcript/section';
import { matching, nonEmpty, operandsOf, markMatching } from './lines';
import { filesIn, oneLineFilesIn } from './shown-files';

const ASSIGNMENT = /^-?(?<key>(?:net|kernel|vm|fs|user|dev|abi|debug)[./][\w./*@-]+)\s*=\s*(?<value>.*)/;
const KEPT =
  /^net\.(?:ipv4\.(?:ip_forward|ip_nonlocal_bind|ip_local_port_range)|bridge\.bridge-nf-call-ip6?tables|netfilter\.nf_conntrack_(?:max|count)|ipv4\.conf\.\S+\.(?:rp_filter|forwarding)|ipv6\.conf\.(?:all|default)\.(?:forwarding|disable_ipv6))$/;
const POD_INTERFACE = /\.conf\.(?:veth|cali|lxc|tap|lo\.)/;
/** These exist only while br_netfilter is loaded. */
const NO_BRIDGE_KEYS =
  /^\w+: .{0,40}net[./]bridge\b\S{0,40}(?: for reading)?:? (?:No such file or directory|is an unknown key)$/;

/** In a key, sysctl writes the dot of flannel.1 as a slash. */
function keyOfPath(path: string): string {
  return path
    .split('/')
    .map((part) => part.replaceAll('.', '/'))
    .join('.');
}

function addValue(found: Found, key: string, text: string, line: Line, file?: string): void {
  const name = /^\w+\//.test(key) ? keyOfPath(key) : key;
  const value = text
    .replace(/[#;].*/, '')
    .trim()
    .replace(/\s+/g, ' ');
  if (!/^-?\d+(?: \d+)?$/.test(value)) return;
  if (!KEPT.test(name) || POD_INTERFACE.test(name)) return found.use(line);
  found.add('setting', { area: 'sysctl', name, value, running: !file, file }, line);
  if (!file && name.startsWith('net.bridge.'))
    found.add('module', { name: 'br_netfilter', present: true }, line);
}

/** `sysctl -n` prints only the values. */
function readBareValues(section: Section, found: Found): void {
  const command = section.command('sysctl');
  if (!command?.args.includes('-n')) return;
  const lines = nonEmpty(section.lines);
  operandsOf(command).forEach((key, index) => {
    const line = lines[index];
    if (line) addValue(found, key, line.text, line);
  });
}

export const sysctl: Format = {
  name: 'sysctl',
  read(section, found) {
    for (const { path, line } of oneLineFilesIn(section, found))
      if (path.startsWith('/proc/sys/net/'))
        addValue(found, path.slice('/proc/sys/'.length), line.text, line);
    readBareValues(section, found);
    const isAsked = section.command('sysctl') !== undefined;
    for (const { path, lines } of filesIn(section, found)) {
      const rows = matching(lines, ASSIGNMENT);
      for (const { line, groups } of rows)
        addValue(found, groups.key ?? '', groups.value ?? '', line, isAsked ? undefined : path);
      if (rows.length > 0 && (isAsked || path))
        markMatching(found, /^(?:[#;]|\* Applying |[\w./-]+ =)/, lines);
    }
    for (const { line } of matching(found.unread, NO_BRIDGE_KEYS))
      found.add('module', { name: 'br_netfilter', present: false }, line);
  },
};
