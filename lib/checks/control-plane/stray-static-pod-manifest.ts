import { NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { onEach, restartKubelet } from '@/lib/fixes/services';
import { unlessUnseen } from '@/lib/checks/hosts';
import { quoteHost } from '@/lib/topology/quote';
import type { Origin } from '@/lib/evidence/evidence';
import type { HostFacts } from '@/lib/evidence/host-facts';
import { isLater } from '@/lib/evidence/order';
import { MANIFESTS } from '@/lib/knowledge/installers/static-pods';
import { filesIn } from '@/lib/topology/host';
import type { Machine } from '@/lib/topology/machines';
import { type Topology, describedHosts } from '@/lib/topology/topology';
import { isNonEmpty, shared, unique, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { who, list } from '@/lib/util/words';

/** The kubelet skips only names that start with a dot. */
const READ_BY_KUBELET = /^(.*\/(?:pod-)?manifests)\/([^./][^/]*)$/;
const EXTENSION = /\.(?:ya?ml|json|manifest)/;
const BACKUP_WORD = String.raw`(?:ba?c?k(?:u?p)?|old|orig(?:inal)?|copy|saved?|new|te?mp|v?\d[\d._-]*)`;
const BACKUP_MARK = new RegExp(`^(?:#|${BACKUP_WORD}[._-])|(?:[._-]${BACKUP_WORD}){1,3}$`, 'g');

interface Manifest {
  path: string;
  file: string;
  pod: string;
  /** Its content was seen, rather than only its name. */
  read: boolean;
  origin: Origin;
}

interface Twins {
  name: string;
  machine: Machine;
  kept: Manifest;
  copies: Manifest[];
}

const podByName = (file: string) => file.split(EXTENSION)[0]?.replace(BACKUP_MARK, '') ?? file;

function manifestsOn(facts: HostFacts): Manifest[] {
  const defined = new Map(facts.on('manifest').map(({ file, pod }) => [file, pod]));
  return facts.on('file').flatMap(({ path, exists, origin }) => {
    const [, folder = '', file] = READ_BY_KUBELET.exec(path) ?? [];
    const listing = facts.whole('file', folder);
    const isGone = !exists || (listing && isLater(listing, origin));
    // k3s and RKE2 apply the objects in their server's folder of the same name.
    if (!file || isGone || folder.includes('/server/')) return [];
    return { path, file, pod: defined.get(path) ?? podByName(file), read: defined.has(path), origin };
  });
}

function twinsOn(machine: Machine): Twins[] {
  const { name } = machine;
  const isUsual = ({ file, pod }: Manifest) => Number(file === `${pod}.yaml`);
  return shared(
    manifestsOn(machine.facts),
    ({ path, file, pod }) => path.slice(0, -file.length) + pod,
  ).flatMap(([, alike]) => {
    const [kept, ...copies] = alike.toSorted(
      (a, b) => isUsual(b) - isUsual(a) || a.file.length - b.file.length,
    );
    // A name without an extension may be a folder, which the kubelet does not enter.
    const files = copies.filter(({ file, read }) => read || file.includes('.'));
    return kept && files.length > 0 ? { name, machine, kept, copies: files } : [];
  });
}

function describe(group: NonEmpty<Twins>, { install }: Topology): Problem {
  const [{ kept, name: first }] = group;
  const hosts = [...new Map(group.map((twins) => [twins.name, twins])).values()];
  const pods = unique(group.map((twins) => twins.kept.pod));
  const isProved = group.some((twins) =>
    twins.copies.some(({ file, read }) => read || file.includes(twins.kept.file)),
  );
  const showNames = {
    on: first,
    command: sh`sudo grep -r '^  name:' ${kept.path.slice(0, -kept.file.length)}`,
  };
  return {
    severity: 'error',
    nodes: hosts,
    title: `A second file defines ${list(pods)} on ${who(hosts)}`,
    effect:
      'The kubelet reads every file in its manifest folder, whatever its extension, and runs only one of the two. Edits and upgrades seem to do nothing, or the pod comes back with old settings.',
    settle: isProved ? undefined : { text: 'See which pod each file defines.', ...showNames },
    compared: group.flatMap(({ name, kept, copies }) => [
      ...copies.map(({ file }) => ({
        label: name,
        value: file,
        note: `a copy of ${kept.file}`,
        wrong: true,
      })),
    ]),
    evidence: group.flatMap(({ kept, copies }) =>
      [...copies, kept].map(({ origin, path, file, pod, read }) =>
        quoteHost(origin, read ? `${path} defines the pod ${pod}` : path, file),
      ),
    ),
    fix: {
      steps: onEach(hosts, ({ name, machine }) => {
        const paths = group.flatMap((twins) =>
          twins.name === name ? twins.copies.map(({ path }) => path) : [],
        );
        return [
          { text: 'Move the copy out of the folder.', on: name, command: sh`sudo mv -i ${paths} /root/` },
          restartKubelet(machine, install, 'Restart the kubelet, so that it reads what is left.'),
        ];
      }),
      warning: `The pod restarts with what ${kept.file} says, which may never have run. Compare the two files first.`,
      confirm: { text: 'Each name appears once.', ...showNames },
    },
  };
}

export const strayStaticPodManifest: Check = {
  id: 'stray-static-pod-manifest',
  family: 'control-plane',
  title: 'Stray static pod manifest',
  explanation:
    'A backup beside a manifest is a manifest too. The kubelet takes two files that define one pod without a word, and the one that it reads last wins, which is usually the backup.',
  proof: "Two files in the kubelet's manifest folder define one pod, or one is named as a copy of the other.",
  quietOn: ['Names that start with a dot, as swap files have', 'Backups in another folder'],
  remedy: 'Move the copy out of the folder.',
  breaks: ['etcd-member'],
  run(topology) {
    const { install } = topology;
    if (install.managedBy) return NOT_APPLICABLE;
    const hosts = describedHosts(topology);
    const twins = hosts.flatMap((machine) => twinsOn(machine));
    const seen = hosts.some(({ facts }) => filesIn(facts, MANIFESTS) ?? facts.on('manifest').length > 1);
    return unlessUnseen(isNonEmpty(twins) ? [describe(twins, topology)] : [], seen);
  },
};
