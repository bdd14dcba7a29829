import { POD_HOST_PREFIX, UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { PROGRAMS } from '@/lib/knowledge/programs';
import type { Command } from '@/lib/parse/transcript/command';
import type { Section } from '@/lib/parse/transcript/section';

/** Whose messages a section holds, where its lines do not say. */
export interface Speaker {
  host: string | undefined;
  program: string | undefined;
  /** All of the section is that program's log. */
  isLog: boolean;
}

/** The programs for which it matters whose log a line is in. */
const NAMES = PROGRAMS.filter(
  ({ staticPod, wordings }) => staticPod ?? wordings.some(({ ownLogOnly }) => ownLogOnly),
).map(({ name }) => name);
const NAMED = new RegExp(String.raw`(?:^|[/_=\s])(${NAMES.join('|')})(?![a-z])`);
const VALUE_FLAGS =
  /^(-[nclo]|--(namespace|container|selector|tail|since|context|kubeconfig|server|output))$/;

const programIn = (text = '') => NAMED.exec(text)?.[1];

const operandsOf = ({ args }: Command) =>
  args.filter((word, index) => !word.startsWith('-') && !VALUE_FLAGS.test(args[index - 1] ?? ''));

/** The node of a described pod. */
const scheduledOn = ({ raw }: Section) => /^Node: {1,40}([a-z\d][\w.-]*)/m.exec(raw)?.[1];

/** kubectl shows what a pod or a node said, which is not the host where it was typed. */
function throughKubectl(section: Section, kubectl: Command): Speaker {
  const [verb, first = '', second] = operandsOf(kubectl);
  const [type = '', name = second] = first.split('/');
  if (verb === 'logs') {
    const pod = first.slice(first.indexOf('/') + 1);
    return { host: POD_HOST_PREFIX + pod, program: programIn(pod), isLog: true };
  }
  const described =
    name && verb === 'describe' ? (type.startsWith('no') ? name : POD_HOST_PREFIX + name) : undefined;
  return { host: scheduledOn(section) ?? described ?? UNNAMED_HOST, program: undefined, isLog: false };
}

export function speakerOf(section: Section): Speaker {
  const { host, path = '' } = section;
  const kubectl = section.command('kubectl');
  if (kubectl) return throughKubectl(section, kubectl);
  const execPod = section.commands.find(({ pod }) => pod)?.pod;
  if (execPod) return { host: POD_HOST_PREFIX + execPod, program: undefined, isLog: false };
  const reader = section.command('journalctl', 'systemctl', 'crictl', 'docker', 'nerdctl');
  if (reader) {
    const isLog = reader.program === 'journalctl' || reader.args.includes('logs');
    return { host, program: section.container ?? programIn(section.typed), isLog };
  }
  // A cluster-info dump keeps each pod's log in a folder of the pod's name.
  const pod = /(?:^|\/)([^/]+)\/logs\.txt$/.exec(path)?.[1];
  if (pod) return { host: POD_HOST_PREFIX + pod, program: programIn(pod), isLog: true };
  const isLogFile = /\.log(\.\d+)?$/.test(path);
  return {
    host: (section.commands.length === 0 && scheduledOn(section)) || host,
    program: isLogFile ? programIn(path) : undefined,
    isLog: isLogFile && path.startsWith('/var/log/'),
  };
}
