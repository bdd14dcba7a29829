import { NO_SUCH_FILE } from '@/lib/knowledge/languages';
import type { Format, Found } from '@/lib/parse/format';
import { fileWrittenBy } from '@/lib/parse/transcript/command';
import type { Line, Section } from '@/lib/parse/transcript/section';
import { hasLine, matching, nonEmpty, operandsOf, markMatching } from './lines';
import type { Provenance } from './settings';
import { filesIn, oneLineFilesIn } from './shown-files';

const ASSIGNMENT = /^-?(?<key>(?:net|kernel|vm|fs|user|dev|abi|debug)[./][\w./*@-]+)\s*=\s*(?<value>.*)/;
const KEPT =
  /^net\.(?:ipv4\.(?:ip_forward|ip_nonlocal_bind|ip_local_port_range)|bridge\.bridge-nf-call-ip6?tables|netfilter\.nf_conntrack_(?:max|count)|ipv4\.conf\.\S+\.(?:rp_filter|forwarding)|ipv6\.conf\.(?:all|default)\.(?:forwarding|disable_ipv6))$/;
const POD_INTERFACE = /\.conf\.(?:veth|cali|lxc|tap|lo\.)/;
/** These exist only while br_netfilter is loaded. */
const NO_BRIDGE_KEYS = new RegExp(
  String.raw`^\w+ ?[:：].{0,50}net[./]bridge\b\S{0,40}(?:[^:]{0,40}[:：] ?| )(?:${NO_SUCH_FILE}|is an unknown key)$`,
);

const KERNEL: Provenance = { running: true };

/** In a key, sysctl writes the dot of flannel.1 as a slash. */
function keyOfPath(path: string): string {
  return path
    .split('/')
    .map((part) => part.replaceAll('.', '/'))
    .join('.');
}

function addValue(found: Found, key: string, text: string, line: Line, from: Provenance = KERNEL): void {
  const name = /^\w+\//.test(key) ? keyOfPath(key) : key;
  const value = text
    .replace(/[#;].*/, '')
    .trim()
    .replace(/\s+/g, ' ');
  if (!/^-?\d+(?: \d+)?$/.test(value)) return;
  if (!KEPT.test(name) || POD_INTERFACE.test(name)) return found.use(line);
  found.add('setting', { area: 'sysctl', name, value, running: from.running, file: from.file }, line);
  if (from.running && name.startsWith('net.bridge.'))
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

/** `echo 1 >/proc/sys/…`, or the same through tee. */
function readWrites(section: Section, found: Found): void {
  if (section.promptless || hasLine(section.lines, /denied|No such file|[:：] ?\/proc\//)) return;
  for (const command of section.commands.filter(({ program }) => program === 'echo')) {
    const [, key] = /^\/proc\/sys\/(net\/.*)/.exec(fileWrittenBy(command) ?? '') ?? [];
    const text = command.args.at(-1) ?? '';
    if (key) addValue(found, key, text, { number: section.line, text });
  }
}

export const sysctl: Format = {
  name: 'sysctl',
  read(section, found) {
    for (const { path, line } of oneLineFilesIn(section, found))
      if (path.startsWith('/proc/sys/net/'))
        addValue(found, path.slice('/proc/sys/'.length), line.text, line);
    readBareValues(section, found);
    readWrites(section, found);
    const showsFiles = section.command('cat', 'grep', 'echo') !== undefined;
    const isAsked = section.command('sysctl') !== undefined;
    for (const { path, lines } of filesIn(section, found)) {
      const rows = matching(lines, ASSIGNMENT);
      const from = isAsked || !(path ?? showsFiles) ? KERNEL : { running: false, file: path };
      for (const { line, groups } of rows) addValue(found, groups.key ?? '', groups.value ?? '', line, from);
      if (rows.length > 0 && (isAsked || path))
        markMatching(found, /^(?:[#;]|\* Applying |[\w./-]+ =)/, lines);
    }
    for (const { line } of matching(section.lines, NO_BRIDGE_KEYS))
      found.add('module', { name: 'br_netfilter', present: false }, line);
  },
};
