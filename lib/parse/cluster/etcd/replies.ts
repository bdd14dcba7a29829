import type { Line } from '@/lib/parse/transcript/section';

export interface Reply {
  /** Undefined when it is damaged. */
  value: unknown;
  lines: Line[];
}

const OPENS = /^\s*\[?\{\s*"(header|members|Endpoint|endpoint|health|etcdserver|action|name)"/;
const ETCD_KEY = /"(cluster_id|peerURLs|Endpoint|health|etcdserver|modifiedIndex|leaderInfo)"/;
const FIELD = /^\s*"(\w+)" : (.*)$/;
const FIELD_NAMES = new Map([
  ['Name', 'name'],
  ['IsLearner', 'isLearner'],
  ['Version', 'version'],
  ['DBSize', 'dbSize'],
  ['DBSizeInUse', 'dbSizeInUse'],
  ['DBSizeQuota', 'dbSizeQuota'],
  ['Leader', 'leader'],
  ['Health', 'health'],
  ['Error', 'error'],
]);

function parse(text: string): unknown {
  // Ids have 64 bits, which a JavaScript number would round.
  const exact = text.replace(/("(?:ID|memberID|member_id|cluster_id|leader)": ?)(\d+)/g, '$1"$2"');
  const closer = exact.startsWith('[') ? '}]' : '}';
  try {
    // curl may print its status, or the next prompt, straight after.
    return JSON.parse(exact.slice(0, exact.lastIndexOf(closer) + closer.length));
  } catch {
    return undefined;
  }
}

/** etcd's JSON, on one line or spread out by a formatter. */
export function jsonReplies(lines: Line[]): Reply[] {
  const groups: Line[][] = [];
  let open: Line[] | undefined;
  for (const line of lines) {
    if (/^[[{]$/.test(line.text)) groups.push((open = [line]));
    else if (open && /^[\s\]}]/.test(line.text)) open.push(line);
    else if (OPENS.test(line.text)) groups.push([line]);
    if (/^[^\s[{]/.test(line.text)) open = undefined;
  }
  return groups.flatMap((group) => {
    const text = group.map((line) => line.text.trim()).join('');
    return OPENS.test(text) && ETCD_KEY.test(text) ? { value: parse(text), lines: group } : [];
  });
}

/** What `-w fields` prints, in the shape of what `-w json` does. */
export function fieldReplies(lines: Line[]): Reply[] {
  const own = lines.filter(({ text }) => FIELD.test(text));
  const header: Record<string, string> = {};
  const members: { ID: string; peerURLs: string[]; clientURLs: string[] }[] = [];
  const [endpoints, kvs]: [Record<string, unknown>[], { key: string; value?: string }[]] = [[], []];
  let status: Record<string, unknown> = {};
  for (const { text } of own) {
    const [, name = '', written = ''] = FIELD.exec(text) ?? [];
    const value = written.replace(/^"|"$/g, '').replace(/\\(.)/g, '$1');
    const [member, entry, key] = [members.at(-1), kvs.at(-1), FIELD_NAMES.get(name)];
    if (name === 'ClusterID') header.cluster_id = value;
    else if (name === 'MemberID') header.member_id = value;
    else if (name === 'Revision') header.revision = value;
    else if (name === 'ID') members.push({ ID: value, peerURLs: [], clientURLs: [] });
    else if (name === 'PeerURL') member?.peerURLs.push(value);
    else if (name === 'ClientURL') member?.clientURLs.push(value);
    else if (name === 'Errors') status.errors = [value];
    else if (name === 'Key') kvs.push({ key: value });
    else if (name === 'Value' && entry) entry.value = value;
    else if (name === 'Endpoint' && header.cluster_id && !('endpoint' in status)) {
      endpoints.push({ Endpoint: value, Status: { ...status, header: { ...header } } });
      status = {};
    } else if (name === 'Endpoint') endpoints.push((status = { endpoint: value }));
    else if (key) Object.assign(member ?? status, { [key]: value });
  }
  if (endpoints.length > 0) return [{ value: endpoints, lines: own }];
  const body = members.length > 0 ? { members } : { node: { nodes: kvs } };
  return header.cluster_id ? [{ value: { header, ...body }, lines: own }] : [];
}
