import { hostsOf, isClusterGroup } from './inventory';
import { INI_HEADER, InventoryError, readIni, readYaml, type Groups } from './inventory-groups';
import type { Format, Found } from '@/lib/parse/format';
import type { Line, Section } from '@/lib/parse/transcript/section';

const ANSIBLE_VARIABLE = /\sansible_(ssh_)?host[=:]/;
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

function readHosts(section: Section, found: Found): void {
  const read = iniIn(found.unread, INVENTORY_PATH.test(section.path ?? '')) ?? yamlIn(found.unread);
  const hosts = read ? hostsOf(read.inventory) : [];
  if (!read || !hosts.some(({ roles }) => roles.length > 0)) return;
  const firstMention = new Map(
    read.lines.toReversed().map((line) => [line.text.trim().split(/[\s:]/)[0], line]),
  );
  for (const { name, address, roles, kubespray } of hosts)
    found.add(
      'expectedHost',
      { name, address, roles, kubespray },
      firstMention.get(name) ?? read.lines.slice(0, 1),
    );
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
