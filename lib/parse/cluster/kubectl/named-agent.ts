import { ANY_AGENT } from '@/lib/knowledge/cnis/names';
import { requestFor } from './request';
import type { Format } from '@/lib/parse/format';
import { matching } from '@/lib/parse/host/lines';
import { NETWORK_VARIABLES } from '@/lib/parse/kubernetes/daemon-set';
import type { Line } from '@/lib/parse/transcript/section';

const POD = new RegExp(
  String.raw`\s(?:logs|exec|describe)\s[^|;]{0,200}?(?<![\w=-])((?:${ANY_AGENT})-[a-z\d]{5})(?=\s|$)`,
);
const DAEMON_SET = new RegExp(
  String.raw`\s(?:(?:ds|daemonsets?)(?:\.apps)?[/ ]|(?:-l|--selector)[ =]?(?:k8s-app|name)=(?!flannel))(${ANY_AGENT})(?=\s|$)`,
);
const NAMESPACE = /\s(?:-n|--namespace)[ =]?([a-z\d][a-z\d-]*)/;
const NOT_THERE = /\(NotFound\)|No resources found|\bdeleted$|^error: |Unable to connect|was refused/m;
/** As `describe` and `set env --list` print it, or in YAML and JSON with its value on the next line. */
const VARIABLE =
  /^(?:(?:- )?"?name"?: "?)?(?<name>[A-Z][A-Z\d_]+)(?:"?,?$|(?:=|:\s+)(?<value>[^\s<]\S{0,200})$)/;
const VALUE = /^\s*"?value"?: ["']?([^\s"']{1,200})/;

function variablesIn(lines: Line[]): { name: string; value: string; line: Line }[] {
  return matching(lines, VARIABLE).flatMap(({ line, groups: { name = '', value } }) => {
    if (!NETWORK_VARIABLES.includes(name)) return [];
    const given = value ?? VALUE.exec(lines[lines.indexOf(line) + 1]?.text ?? '')?.[1];
    return given ? { name, value: given, line } : [];
  });
}

/** A command that reached a CNI's pod or DaemonSet shows that it is deployed, whatever it printed. */
export const namedAgent: Format = {
  name: "kubectl on a CNI's pod",
  read(section, found) {
    const { typed = '', raw } = section;
    if (!typed.includes('kubectl') && !section.command('kubectl')) return;
    if (raw.trim() === '' || NOT_THERE.test(raw.slice(0, 500)) || / delete /.test(typed)) return;
    const namespace = NAMESPACE.exec(typed)?.[1];
    const pod = POD.exec(typed)?.[1];
    const name = DAEMON_SET.exec(typed)?.[1];
    const variables = variablesIn(found.unread);
    if (pod) found.add('pod', { name: pod, namespace });
    // The rows of a pod listing say more.
    if (!name || requestFor(section, 'pod')) return;
    const env = Object.fromEntries(variables.map((variable) => [variable.name, variable.value]));
    const lines = variables.map(({ line }) => line);
    found.add('daemonSet', { name, namespace, env: lines.length > 0 ? env : undefined }, lines);
  },
};
