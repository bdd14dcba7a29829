import { parse as shellWords } from 'shell-quote';
import { isRecord } from '@/lib/parse/kubernetes/values';
import { parseYaml } from '@/lib/parse/yaml';
import { formatNumber } from '@/lib/util/words';

export const MOST_HOSTS = 20_000;
const DEEPEST_GROUP = 30;
const LONGEST_LINE = 4000;

/** The only variables that are kept, so no password is. */
const KEPT = /^(ip|ansible_(ssh_)?(host|user|port)|ansible_connection)$/;
const RANGE = /\[(\d{0,9}|[a-z]):(\d{1,9}|[a-z])(?::([1-9]\d{0,5}))?\]/i;
const HOST_NAME = /^\w[\w.:-]{0,252}$/;
const ASSIGNMENT = /^(\w+) ?= ?(.*)$/s;
export const INI_HEADER = /^\[([\w.-]{1,100})(?::(children|vars))?\]\s*(?:[#;].*)?$/;

export type Variables = Record<string, string>;

export class InventoryError extends Error {}

interface Group {
  parents: Set<string>;
  variables: Variables;
}

interface Host {
  groups: Set<string>;
  variables: Variables;
}

const tooMany = () => new InventoryError(`it names more than the limit of ${formatNumber(MOST_HOSTS)} hosts`);

/** "node[01:03]" and "db-[a:c]". */
function expand(pattern: string): string[] {
  const match = RANGE.exec(pattern);
  if (!match) return [pattern];
  const { 0: range, 1: from = '', 2: to = '', 3: stride = '1', index } = match;
  const isNumeric = /\d/.test(to);
  const valueOf = (end: string) => (isNumeric ? Number(end) : end.charCodeAt(0));
  const length = Math.floor((valueOf(to) - valueOf(from)) / Number(stride)) + 1;
  if (!(length > 0)) throw new InventoryError(`the range ${range} holds no hosts`);
  const tails = expand(pattern.slice(index + range.length));
  if (length * tails.length > MOST_HOSTS) throw tooMany();
  return Array.from({ length }, (_, step) => valueOf(from) + step * Number(stride))
    .map((value) => (isNumeric ? String(value).padStart(from.length, '0') : String.fromCharCode(value)))
    .flatMap((label) => tails.map((tail) => pattern.slice(0, index) + label + tail));
}

function kept(entries: [string, unknown][]): Variables {
  const plain = entries.filter(([name, value]) => KEPT.test(name) && /^(string|number)$/.test(typeof value));
  return Object.fromEntries(plain.map(([name, value]) => [name.replace('_ssh_', '_'), String(value)]));
}

/** An inventory as it is written: its groups and its hosts, each with its own variables. */
export class Groups {
  readonly groups = new Map<string, Group>();
  readonly hosts = new Map<string, Host>();
  #mentions = 0;

  group(name: string): Group {
    const group = this.groups.get(name) ?? { parents: new Set(), variables: {} };
    this.groups.set(name, group);
    return group;
  }

  /** False when the pattern is no host's name. */
  addHosts(group: string, pattern: string, variables: Variables): boolean {
    const [, bare = pattern, port] =
      /^((?:[^:[\]]|\[[^[\]]*\])+):(\d{1,5})$/.exec(pattern.slice(0, 300)) ?? [];
    const names = bare.length < 300 ? expand(bare) : [];
    if (names.length === 0 || !names.every((name) => HOST_NAME.test(name) && !name.endsWith(':')))
      return false;
    for (const name of names) {
      const host = this.hosts.get(name) ?? { groups: new Set(), variables: {} };
      host.groups.add(group);
      Object.assign(host.variables, port ? { ansible_port: port } : {}, variables);
      this.hosts.set(name, host);
    }
    this.#mentions += names.length;
    if (this.hosts.size > MOST_HOSTS || this.#mentions > 10 * MOST_HOSTS) throw tooMany();
    return true;
  }
}

/** What an INI line says. False when it is not an inventory's. */
function readIniLine(into: Groups, group: string, part: string | undefined, line: string) {
  if (part === 'vars') {
    const [, name, value = ''] = ASSIGNMENT.exec(line.replace(/\s+/g, ' ')) ?? [];
    if (name) Object.assign(into.group(group).variables, kept([[name, wordsOf(value)[0]]]));
    return name !== undefined;
  }
  const [first = '', ...rest] = wordsOf(line);
  if (part === 'children') {
    const isGroup = rest.length === 0 && /^[\w.-]+$/.test(first);
    if (isGroup) into.group(first).parents.add(group);
    return isGroup;
  }
  const pairs = rest.map((word) => ASSIGNMENT.exec(word));
  if (pairs.includes(null)) return false;
  return into.addHosts(group, first, kept(pairs.map((pair) => [pair?.[1] ?? '', pair?.[2]])));
}

/** Ansible splits a host's line as a shell would, but gives no meaning to `$` or to operators. */
function wordsOf(line: string): string[] {
  const inert = line.replace(/\s;.*/, '').replace(/\{\{[^{}]*\}\}|[$&|;()<>*?]|(?<=\S)#/g, '%');
  return shellWords(inert).filter((word) => typeof word === 'string');
}

/** Also gives the index of each line that is no part of an inventory. */
export function readIni(lines: string[]): { inventory: Groups; foreign: number[] } {
  const inventory = new Groups();
  const foreign: number[] = [];
  let [group, part]: [string, string?] = ['all'];
  lines.forEach((written, index) => {
    const line = written.trim().slice(0, LONGEST_LINE);
    const header = INI_HEADER.exec(line);
    if (header) [, group = 'all', part] = header;
    else if (!/^([#;]|$)/.test(line) && !readIniLine(inventory, group, part, line)) foreign.push(index);
  });
  return { inventory, foreign };
}

const entriesOf = (value: unknown) => (isRecord(value) ? Object.entries(value) : []);

export function readYaml(text: string, firstLine = 1): Groups {
  const { document, error } = parseYaml(text, { firstLine, lastKeyWins: true });
  if (error) throw new InventoryError(`it is not valid YAML (${error})`);
  const inventory = new Groups();
  let visits = 0;
  const visit = (name: string, body: unknown, depth: number): void => {
    // Aliases can make a small file endless.
    if (depth > DEEPEST_GROUP || visits++ > MOST_HOSTS)
      throw new InventoryError('its groups nest too deeply');
    if (!isRecord(body)) return;
    Object.assign(inventory.group(name).variables, kept(entriesOf(body.vars)));
    const hosts = typeof body.hosts === 'string' ? { [body.hosts]: null } : body.hosts;
    if (Array.isArray(hosts))
      throw new InventoryError('hosts are written as a list, where Ansible needs "name:"');
    for (const [pattern, variables] of entriesOf(hosts))
      if (!inventory.addHosts(name, pattern, kept(entriesOf(variables))))
        throw new InventoryError('one of its hosts has a name that no host can have');
    for (const [child, childBody] of entriesOf(body.children)) {
      inventory.group(child).parents.add(name);
      visit(child, childBody, depth + 1);
    }
  };
  for (const [name, body] of entriesOf(document)) visit(name, body, 0);
  return inventory;
}
