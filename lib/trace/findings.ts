/** Ties hops to findings, so that a trace and the report never disagree. */
import { breaksAny, checkOf } from '@/lib/checks/catalogue';
import type { Finding } from '@/lib/checks/finding';
import type { Capability } from '@/lib/knowledge/capabilities';
import { effectsOf } from '@/lib/report/links';
import { unique } from '@/lib/util/collections';
import type { End, Leg } from './leg';
import type { Hop } from './trace';

/** Where each loss stops a packet. The first is where it is shown if no hop saw it. */
const STEPS: Partial<Record<Capability, Hop['step'][]>> = {
  route: ['route'],
  encapsulation: ['encapsulation'],
  'tunnel-firewall': ['firewall'],
  'packet-size': ['encapsulation', 'route'],
  forwarding: ['forwarding'],
  'forward-firewall': ['firewall'],
  'pod-route': ['route'],
  'pod-bridge': ['bridge', 'delivery'],
};

/** It stops only what a host forwards, which its own packets are not. */
const isOfForwarding = (finding: Finding) =>
  breaksAny(finding, ['forwarding', 'forward-firewall', 'pod-route', 'pod-bridge']);

const knownStepsOf = (finding: Finding) =>
  (checkOf(finding)?.breaks ?? []).flatMap((lost) => STEPS[lost] ?? []);

function stepsOf(finding: Finding): Hop['step'][] {
  const known = knownStepsOf(finding);
  return known.length > 0 ? known : ['underlay'];
}

/** The findings that call the link between two machines broken, most important first. */
export function findingsBreaking(findings: Finding[], { sender, receiver }: Leg): Finding[] {
  const endOf = ({ host, machine }: End) => ({ name: host, isAttached: machine.end !== undefined });
  const effects = effectsOf(findings).between(endOf(sender), endOf(receiver));
  return unique(effects.filter(({ state }) => state === 'broken').map(({ finding }) => finding));
}

/** The hops at which a finding's fault may show, the likeliest first. */
function hopsOf(finding: Finding, hops: Hop[]): Hop[] {
  const isItsHook = ({ hook }: Hop) => !hook || (hook === 'forward') === isOfForwarding(finding);
  const alike = stepsOf(finding).flatMap((step) => hops.filter((hop) => hop.step === step && isItsHook(hop)));
  const isBlamed = ({ node }: Hop) => node === null || finding.nodes.includes(node);
  return [...alike.filter(isBlamed), ...alike.filter((hop) => !isBlamed(hop))];
}

/** A finding may rest on evidence that no hop reads: a log, a capture, an annotation. */
function overruled(finding: Finding, forwarders: string[]): Partial<Hop> {
  const { id, nodes, title, evidence } = finding;
  const isSpared = isOfForwarding(finding) && !forwarders.some((host) => nodes.includes(host));
  if (!isSpared) return { state: 'fails', text: `${title}.`, evidence, finding: id, needs: undefined };
  const text = `${title}. That breaks this link for pods, though it may spare the host's own packets.`;
  return { state: 'unknown', text, evidence, finding: id, needs: 'ping -c 3 POD_ADDRESS' };
}

/**
 * Points each failing hop to its finding, and fails a hop for each finding that none shows.
 * `forwarders`: the hosts whose end of the path is a pod.
 */
export function withFindings(judged: Hop[], breaking: Finding[], forwarders: string[]): Hop[] {
  const hops = judged.map((hop) => ({ ...hop }));
  for (const finding of breaking) {
    const candidates = hopsOf(finding, hops);
    const failing = candidates.filter(({ state }) => state === 'fails');
    for (const hop of failing) hop.finding ??= finding.id;
    // A finding that knows no step only says that the link is down, which a failing hop says better.
    const addsNothing = knownStepsOf(finding).length === 0 && hops.some(({ state }) => state === 'fails');
    if (failing.length > 0 || addsNothing) continue;
    const blamed = hops.find(({ node }) => node !== null && finding.nodes.includes(node));
    const hop = candidates.find(({ state }) => state === 'unknown') ?? candidates[0];
    const isElsewhere = !hop || (hop.node !== null && !finding.nodes.includes(hop.node));
    const shown = (isElsewhere ? blamed : undefined) ?? hop ?? hops[0];
    if (shown && shown.state !== 'fails') Object.assign(shown, overruled(finding, forwarders));
  }
  return hops;
}

/** Within one host no link is crossed, so findings fail no hop, but may hold the fix for one that fails. */
export const pointedToOwnFindings = (hops: Hop[], findings: Finding[]): Hop[] =>
  hops.map((hop) => {
    const explains = (finding: Finding) =>
      isOfForwarding(finding) &&
      stepsOf(finding).includes(hop.step) &&
      finding.nodes.some((name) => name === hop.node);
    return hop.state === 'fails' ? { ...hop, finding: findings.find(explains)?.id } : hop;
  });
