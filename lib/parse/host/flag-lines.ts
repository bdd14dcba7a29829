import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import type { Format, Found } from '@/lib/parse/format';
import type { Line, Section } from '@/lib/parse/transcript/section';
import { addCommandLine } from './command-line';
import { isFromCluster, nonEmpty } from './lines';
import { programMentionedIn, programNamed } from './programs';
import { commandWords, entriesOf, type Word } from './settings';
import { filesIn } from './shown-files';

/** Flags that only one program has, or that people set on no other. */
const OWN_FLAGS: [RegExp, string][] = [
  [/^(?:flannel-(?:backend|iface)|cluster-init|node-external-ip|tls-san)$/, 'k3s'],
  [/^(?:etcd-servers|advertise-address)$/, 'kube-apiserver'],
  [
    /^(?:allocate-node-cidrs|node-cidr-mask-size(?:-ipv[46])?|configure-cloud-routes|cluster-cidr)$/,
    'kube-controller-manager',
  ],
  [
    /^(?:(?:listen|advertise|initial-advertise)-\w+-urls|initial-cluster(?:-state)?|quota-backend-bytes)$/,
    'etcd',
  ],
  [/^(?:iface(?:-regex|-can-reach)?|kube-subnet-mgr|etcd-endpoints|public-ip)$/, 'flanneld'],
  [
    /^(?:network-plugin|cni-(?:bin|conf)-dir|cgroup-driver|node-ip|container-runtime(?:-endpoint)?)$/,
    'kubelet',
  ],
  [/^(?:fail-swap-on|cluster-dns|max-pods|pod-manifest-path|resolv-conf|cloud-config)$/, 'kubelet'],
];

interface Run {
  words: Word[];
  before?: Line;
  after?: Line;
}

/** A line of flags and their values and nothing else, also as an item of a YAML or JSON list. */
function flagsOn(line: Line): Word[] | undefined {
  if (!/^\s*(?:- )?["']?--[a-z]/.test(line.text)) return undefined;
  const words = commandWords(line, line.text.trimStart().replace(/^- |,$|\s#.*/g, ''));
  // A program's help has the value's type in its place.
  const isValue = (text: string, index: number) =>
    /^-[^=]*$/.test(words[index - 1]?.text ?? '') && !/^(?:strings?|u?int\d*|duration)$/.test(text);
  return words.every(({ text }, index) => /^[-$]/.test(text) || isValue(text, index)) ? words : undefined;
}

function runsIn(lines: Line[]): Run[] {
  const runs: Run[] = [];
  let open: Run | undefined;
  lines.forEach((line, index) => {
    const words = flagsOn(line);
    if (words && !open) runs.push((open = { words: [], before: lines[index - 1] }));
    for (const word of words ?? []) open?.words.push(word);
    if (words || !open) return;
    open.after = line;
    open = undefined;
  });
  return runs;
}

function ownerByFlags(words: Word[]): string | undefined {
  const names = entriesOf(words).map(({ name }) => name);
  return OWN_FLAGS.find(([flag]) => names.some((name) => flag.test(name)))?.[1];
}

/** Lines that follow each other in the output did so in the file. */
function isContiguous({ filtered, commands }: Section): boolean {
  const filters = commands.flatMap(({ program, args, pipes }) => [[program, ...args], ...pipes]);
  const greps = filters.filter(([program]) => /grep$/.test(program ?? ''));
  return !filtered || (greps.length === 1 && greps.flat().some((word) => /^-[a-z]?[AC]\d*$/.test(word)));
}

function readRun(
  section: Section,
  found: Found,
  { words, before, after }: Run,
  file: string | undefined,
): void {
  const [first] = words;
  const heading = /^\s*(?:- )?["']?([\w/.-]+)["']?(?:,| \\)?$/.exec(before?.text ?? '')?.[1];
  const named = heading && programNamed(heading);
  const program =
    named ||
    (programMentionedIn(file) ??
      programMentionedIn(section.typed) ??
      ownerByFlags(words) ??
      programMentionedIn(before?.text));
  if (!program || !first) return;
  const start = named && before ? { text: named, line: before } : first;
  const isComplete =
    Boolean(named) && /^\s*(?:[a-zA-Z]+:|\])/.test(after?.text ?? '') && isContiguous(section);
  const host = isFromCluster(section) ? UNNAMED_HOST : undefined;
  addCommandLine(section, found, { program, start, args: words }, { running: false, file, host, isComplete });
  found.use([start, ...words].map(({ line }) => line));
}

/** Flags that were grepped from a manifest or a unit, or quoted on a line of their own. */
export const flagLines: Format = {
  name: 'command-line flags',
  read(section, found) {
    for (const { path, lines } of filesIn(section, found))
      for (const run of runsIn(nonEmpty(lines))) readRun(section, found, run, path);
  },
};
