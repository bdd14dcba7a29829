import { hostsOf, isClusterGroup } from './inventory';
import { INI_HEADER, InventoryError, readIni, readYaml, type Groups } from './inventory-groups';
import { canonicalIp } from '@/lib/net/range';
import type { Format, Found } from '@/lib/parse/format';
import { filesIn } from '@/lib/parse/host/shown-files';
import type { Line, Section } from '@/lib/parse/transcript/section';
import { groupBy } from '@/lib/util/collections';

const ANSIBLE_VARIABLE = /\sansible_(ssh_)?host[=:]/;
const COMMENTED_IP = /^\s*\w[^#]{0,500}\s#(?:.{0,200}?[\s#])?ip=["']?([\da-f.:]{3,45})/i;
const COMMENTED_KEY = /^\s*#\s*ip: ["']?([\da-f.:]{3,45})/i;
const YAML_GROUP = /^\s*([\w.-]+):$/;
const INVENTORY_PATH = /inventory|hosts\.(ini|ya?ml)$|ansible\/hosts$/;

interface Read {
  inventory: Groups;
  lines: Line[];
}

const groupIn = (pattern: RegExp, { text }: Line) => isClusterGroup(pattern.exec(text.trim())?.[1] ?? '');

/** From the first header or host with variables, to the first line that no inventory has. */
function iniIn(all: Line[], isNamedSo: boolean): Read | undefined {
  const hasVariables = ({ text }: Line) => /^\s*\S+\s/.test(text) && /\sansible_(ssh_)?host=/.test(text);
  const groups = all.filter((line) => groupIn(INI_HEADER, line)).length;
  // One [server] or [etcd] is also a section of many a config file.
  if (groups < (isNamedSo || all.some(hasVariables) ? 1 : 2)) return undefined;
  const lines = all.slice(all.findIndex((line) => INI_HEADER.test(line.text.trim()) || hasVariables(line)));
  const [end] = readIni(lines.map(({ text }) => text)).foreign;
  const isDamaged = lines.slice(end ?? lines.length).some((line) => groupIn(INI_HEADER, line));
  if (isDamaged && lines.some(hasVariables))
    throw new InventoryError(
      `line ${lines[end ?? 0]?.number} is neither a [group] nor a host with name=value pairs`,
    );
  const own = withoutClosingWords(lines.slice(0, end));
  return isDamaged ? undefined : { inventory: readIni(own.map(({ text }) => text)).inventory, lines: own };
}

/** "Thanks" is a valid name for a host, but not after an empty line at the very end. */
function withoutClosingWords(lines: Line[]): Line[] {
  const last = lines.findLastIndex(({ text }) => text !== '');
  return lines[last - 1]?.text === '' && /^[A-Z][a-z]+\.?$/.test(lines[last]?.text ?? '')
    ? lines.slice(0, last)
    : lines;
}

function yamlIn(all: Line[]): Read | undefined {
  const isInventory =
    all.some(({ text }) => /^\s+hosts:$/.test(text)) &&
    all.some((line) => groupIn(YAML_GROUP, line)) &&
    all.some(({ text }) => /^(all:|\s+children:)$/.test(text) || ANSIBLE_VARIABLE.test(text));
  const start = all.findIndex(
    ({ text }, index) =>
      /^[\w.-]+:$/.test(text) && /^\s+(hosts|children|vars):|^\s*#|^$/.test(all[index + 1]?.text ?? 'end'),
  );
  if (!isInventory || start < 0) return undefined;
  const end = all.findIndex(({ text }, index) => index > start && !/^(\s|#|$|[\w.-]+:$)/.test(text));
  const lines = all.slice(start, end < 0 ? undefined : end);
  return { inventory: readYaml(lines.map(({ text }) => text).join('\n'), lines[0]?.number), lines };
}

/** The address that a comment gives a host: at the end of its INI line, or among its YAML variables. */
function commentedIpAt(lines: Line[], index: number): string | undefined {
  const indentAt = (at: number) => lines[at]?.text.search(/\S/) ?? 0;
  const isOwn = (at: number) => indentAt(at) > indentAt(index) || COMMENTED_KEY.test(lines[at]?.text ?? '');
  let end = index + 1;
  while (lines[index]?.text.endsWith(':') && end < lines.length && isOwn(end)) end++;
  const own = lines.slice(index, end).map(({ text }) => text);
  const written = own.map((text) => (COMMENTED_IP.exec(text) ?? COMMENTED_KEY.exec(text))?.[1]).find(Boolean);
  return canonicalIp(written ?? '');
}

/** Hosts' lines that were grepped or quoted without their groups. */
function hostLinesIn(all: Line[]): Read | undefined {
  const lines = all.filter(({ text }) => ANSIBLE_VARIABLE.test(text) && COMMENTED_IP.test(text));
  return lines.length > 0
    ? { inventory: readIni(lines.map(({ text }) => text)).inventory, lines }
    : undefined;
}

function readHosts(section: Section, found: Found): void {
  const whole = iniIn(found.unread, INVENTORY_PATH.test(section.path ?? '')) ?? yamlIn(found.unread);
  const read = whole ?? hostLinesIn(filesIn(section, found).flatMap(({ lines }) => lines));
  const hosts = read ? hostsOf(read.inventory) : [];
  if (!read || !hosts.some(({ roles }) => roles.length > 0 || !whole)) return;
  const mentions = groupBy(read.lines.entries(), ([, { text }]) => text.trim().split(/[\s:]/)[0]);
  for (const { name, address, roles, kubespray } of hosts) {
    const hasIp = read.inventory.hosts.get(name)?.variables.ip !== undefined;
    const own = mentions.get(name) ?? [];
    const comments = hasIp
      ? []
      : own.map(([index, line]) => ({ line, ip: commentedIpAt(read.lines, index) }));
    const commented = comments.find(({ ip }) => ip);
    found.add(
      'expectedHost',
      { name, address, roles, kubespray, commentedIp: commented?.ip },
      commented?.line ?? own[0]?.[1] ?? read.lines.slice(0, 1),
    );
  }
  found.use(read.lines);
}

export const inventory: Format = {
  name: 'Ansible inventory',
  read(section, found) {
    try {
      readHosts(section, found);
    } catch (error) {
      if (!(error instanceof InventoryError)) throw error;
      found.problem(`the inventory cannot be read: ${error.message}`);
    }
  },
};
