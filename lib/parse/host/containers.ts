import type { ContainerFact } from '@/lib/evidence/facts/host';
import type { Format } from '@/lib/parse/format';
import type { Command } from '@/lib/parse/transcript/command';
import type { Section } from '@/lib/parse/transcript/section';
import { integerOf, matching, operandsOf, markMatching } from './lines';
import { CONTROL_PLANE } from './programs';

const ROW = /^(?<id>[\da-f]{12,64})\s+\S+\s(?<rest>.*\bago\s.*)/;
const CRICTL =
  /\bago\s+(?:CONTAINER_)?(?<state>Running|Exited|Created|Unknown)\s+(?<name>[a-z][\w.-]*)\s+(?<attempts>\d+)(?:\s|$)/i;
const HEADER = /^CONTAINER(?: ID)?\s+IMAGE\s/;

function containerIn(text: string): ContainerFact | undefined {
  const { state, name = '', attempts } = CRICTL.exec(text)?.groups ?? {};
  if (state) return { program: name, running: /^running$/i.test(state), attempts: integerOf(attempts) };
  // The kubelet names a Docker container k8s_NAME_POD_NAMESPACE_UID_ATTEMPT. Kubespray's etcd is etcd1.
  const last = text.slice(text.lastIndexOf(' ') + 1);
  const parts = last.split('_');
  const program = parts[0] === 'k8s' ? parts[1] : last.replace(/^etcd\d+$/, 'etcd');
  return program ? { program, running: /\bago\s+Up /.test(text), attempts: integerOf(parts[5]) } : undefined;
}

/** `crictl logs ID` names no program, but the listing from which the id was copied does. */
export function nameContainers(sections: Section[]): void {
  const listed = new Map<string, string | undefined>();
  for (const section of sections) {
    const { args = [] } = section.command('crictl', 'docker', 'nerdctl') ?? {};
    if (args.includes('ps')) {
      for (const { groups } of matching(section.lines, ROW))
        listed.set(groups.id ?? '', containerIn(groups.rest ?? '')?.program);
    }
    const typed = args.includes('logs') && args.findLast((word) => /^[\da-f]{3,64}$/.test(word));
    if (!typed) continue;
    // Either may be the shorter: a listing cuts ids, and any start of one will do.
    const id = [...listed.keys()].find((each) => each.startsWith(typed) || typed.startsWith(each));
    section.container = id && listed.get(id);
  }
}

const listsAll = (command: Command) =>
  operandsOf(command).join() === 'ps' &&
  command.args.every((word) => /^(?:ps|-a|--all|--no-trunc|--runtime-endpoint=.*)$/.test(word));

export const containers: Format = {
  name: 'container list',
  read(section, found) {
    const rows = matching(found.unread, ROW);
    const newest = new Map<string, ContainerFact>();
    for (const { line, groups } of rows) {
      const container = containerIn(groups.rest ?? '');
      // Both tools list the newest first.
      const isNew =
        container &&
        CONTROL_PLANE.some((name) => name === container.program) &&
        !newest.has(container.program);
      if (isNew) newest.set(container.program, container);
      if (isNew) found.add('container', container, line);
      else found.use(line);
    }
    const before = found.reports;
    markMatching(found, HEADER);
    const command = section.command('crictl', 'docker');
    if (command && listsAll(command) && found.reports > before) found.whole('container');
  },
};
