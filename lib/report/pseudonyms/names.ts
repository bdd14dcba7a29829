import { canonicalIp } from '@/lib/net/range';
import { unique } from '@/lib/util/collections';
import { asPattern, compareNames } from '@/lib/util/words';

/** They say what a machine is for, not whose it is, and they are also the words of messages. */
const ROLE_WORDS = new Set(
  'master worker node etcd server agent host control-plane controlplane localhost default kubernetes kubelet flannel calico cilium docker k3s rke2 lb haproxy bastion proxy api'.split(
    ' ',
  ),
);
/** Checks read these in a name, so a pseudonym keeps them. */
const KEPT_WORD =
  /(?<![a-z])(etcd|lb|haproxy|balancer|loadbalancer|proxy|bastion|jump|nfs|registry|master|worker)(?![a-z])/;
const STEMS = ['host', 'box', 'unit', 'peer', 'rig', 'member'];

const PROJECT_DOMAINS =
  /(^|\.)(k8s\.io|kubernetes\.io|coreos\.com|atomic\.io|projectcalico\.org|tigera\.io|cilium\.io|k3s\.io|rke2\.io|cattle\.io|microk8s\.io|kube-router\.io|containerd\.io|cluster\.local|google\.internal|github\.com|eks\.amazonaws\.com|cloud\.google\.com|kubernetes\.azure\.com|doks\.digitalocean\.com|lke\.linode\.com|k8s\.scaleway\.com|oke\.oraclecloud\.com|alibabacloud\.com|gardener\.cloud)$/;
/** Two letters are a country, unless they end the name of a source file. */
const TOP_LEVEL = String.raw`(?:com|net|org|edu|gov|info|biz|cloud|dev|app|tech|xyz|site|local|localdomain|lan|internal|intra|corp|home|example|test|invalid|arpa|(?!go|sh|py|md|so|gz|js|ts|id|ip)[a-z]{2})`;
const DOMAIN_NAME = new RegExp(
  String.raw`(?<![\w.-])(?:[a-z\d][a-z\d-]{0,62}\.){1,8}${TOP_LEVEL}(?![\w-]|\.\w)`,
  'gi',
);

/** Numbers things in the order in which they are first asked for. */
export function numberer(name: (number: number, original: string) => string): (original: string) => string {
  const given = new Map<string, string>();
  return (original) => {
    if (!given.has(original)) given.set(original, name(given.size + 1, original));
    return given.get(original) ?? '';
  };
}

function splitName(name: string): [short: string, domain: string] {
  const [short = '', ...rest] = name.toLowerCase().split('.');
  return [short, rest.join('.')];
}

/** Replaces each of these words wherever it stands alone, the longest first. */
export function wordReplacer(
  words: readonly string[],
  replace: (word: string) => string,
): (text: string) => string {
  if (words.length === 0) return (text) => text;
  const longestFirst = words.toSorted((a, b) => b.length - a.length).map(asPattern);
  const pattern = new RegExp(`(?<![a-z\\d])(?:${longestFirst.join('|')})(?![a-z\\d])`, 'gi');
  return (text) => text.replace(pattern, replace);
}

/**
 * Gives a function that replaces machines' names, and any other domain name. A short name and its full form stay
 * related, as do names in one domain.
 */
export function nameReplacer(machineNames: readonly string[]): (text: string) => string {
  const full = unique(machineNames.map((name) => name.toLowerCase())).filter(
    (name) => name && !canonicalIp(name),
  );
  const shorts = unique(full.map((name) => splitName(name)[0]))
    .filter((name) => !ROLE_WORDS.has(name))
    .sort(compareNames);
  const stem = STEMS.find((word) => !shorts.some((name) => name.includes(word))) ?? 'pseudonym';
  const shortOf = numberer((number, name) =>
    [KEPT_WORD.exec(name)?.[1], `${stem}${number}`].filter(Boolean).join('-'),
  );
  const domainOf = numberer((number) => `site${number}.example`);
  shorts.forEach(shortOf);

  function pseudonymOf(name: string): string {
    const [short, domain] = splitName(name);
    return [ROLE_WORDS.has(short) ? short : shortOf(short), domain && domainOf(domain)]
      .filter(Boolean)
      .join('.');
  }

  const replaceKnown = wordReplacer([...full.filter((name) => name.includes('.')), ...shorts], pseudonymOf);
  return (text) => {
    // A pseudonym must not be replaced again, so the text is cut at its domain names and each piece is done once.
    let at = 0;
    const pieces = [...text.matchAll(DOMAIN_NAME)].flatMap(({ 0: name, index }) => {
      const before = replaceKnown(text.slice(at, index));
      at = index + name.length;
      if (PROJECT_DOMAINS.test(name)) return [before, name];
      // A static pod's name ends in its node's.
      const inside = replaceKnown(name);
      return [before, inside !== name && /site\d+\.example$/.test(inside) ? inside : pseudonymOf(name)];
    });
    return pieces.join('') + replaceKnown(text.slice(at));
  };
}
