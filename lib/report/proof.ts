/** Whether a fault that the checks no longer find is gone, or merely out of sight. */
import { checkOf, CHECKS } from '@/lib/checks/catalogue';
import { explainersOf } from '@/lib/analysis/causes';
import type { Finding, Unconfirmed } from '@/lib/checks/finding';
import type { Origin } from '@/lib/evidence/evidence';
import { measurementsIn } from '@/lib/topology/links/measurements';
import { groupBy } from '@/lib/util/collections';
import { memoise } from '@/lib/util/memoise';
import type { Judgement } from './analyse';
import { faultsOf, type Fault } from './faults';

// Each is made only when it is asked for: most reports lose no fault, and need only the first.
const sourcesOf = memoise(
  ({ evidence }: Judgement) => new Map(evidence.sources.map((source) => [source.id, source])),
);
const keysOf = memoise(
  ({ findings }: Judgement) => new Set(findings.flatMap(faultsOf).map(({ key }) => key)),
);
const bySource = memoise(({ evidence }: Judgement) =>
  groupBy(evidence.observations, ({ origin }) => origin.source),
);
const byMachine = memoise(({ evidence, topology }: Judgement) =>
  groupBy(evidence.observations, ({ origin }) => origin.host && topology.machines.find(origin.host)?.name),
);

/** It comes from an earlier read of a live source that fails now. */
export function isStandIn({ source, time }: Origin, judgement: Judgement): boolean {
  const { staleSince, readAt } = sourcesOf(judgement).get(source) ?? {};
  return staleSince !== undefined && (!readAt || (time ?? '') < readAt);
}

/** Whether the place that a quote came from has been read again: all of its source, or that very part. */
function isReadAgain(quoted: Origin, judgement: Judgement): boolean {
  const state = sourcesOf(judgement).get(quoted.source)?.state;
  const isFresh = ({ origin }: { origin: Origin }) =>
    origin.locator === quoted.locator && !isStandIn(origin, judgement);
  return (
    state === 'ok' || (state === 'partial' && (bySource(judgement).get(quoted.source) ?? []).some(isFresh))
  );
}

/** The same of a host, whose newer report may be of another form, and so be another source. */
function isReportedAgain(quoted: Origin, host: string, judgement: Judgement): boolean {
  const sources = sourcesOf(judgement);
  // A finding quotes only some of its machines, so the time of another's report says nothing.
  const isOwn = host === quoted.host;
  const own = byMachine(judgement).get(host) ?? [];
  const since = isOwn ? own.filter(({ origin }) => (origin.time ?? '') >= (quoted.time ?? '')) : own;
  const isIntact = ({ origin }: { origin: Origin }) => sources.get(origin.source)?.state === 'ok';
  if (since.some(({ origin }) => origin.locator === quoted.locator)) return true;
  if (!isOwn) return own.length > 0 && own.every(isIntact);
  return isReadAgain(quoted, judgement) || since.some((seen) => seen.kind === 'process' && isIntact(seen));
}

/** Whether a host that the finding quotes had the fault itself, and so is no witness to that of another. */
export const isFellow = ({ finding, node }: Fault<Finding>, host: string | undefined): boolean =>
  host !== undefined &&
  host !== node &&
  [finding.nodes, finding.unconfirmed?.alsoOn].some((names) => names?.includes(host));

function isSeenAgain(fault: Fault<Finding>, judgement: Judgement): boolean {
  const { finding, node } = fault;
  const { machines } = judgement.topology;
  const origins = finding.evidence.map(({ origin }) => origin);
  const isQuoted = origins.some(({ host }) => host === node);
  const isProbed = () =>
    measurementsIn(judgement.topology).all.some(
      ({ from, to }) => node === undefined || from === node || to === node,
    );
  return origins.every((origin) => {
    const { host, locator } = origin;
    if (host === undefined) return isReadAgain(origin, judgement);
    // Pings of either end will do, and a report need not have any.
    if (locator.startsWith('ping ')) return isProbed();
    if (node === undefined || !isFellow(fault, host))
      return !machines.named(host) || isReportedAgain(origin, host, judgement);
    return isQuoted || isReportedAgain(origin, node, judgement);
  });
}

/** A fault that was seen beside an error is not hidden by it, so only `newErrors` count. */
function isHidden({ finding, node }: Fault<Finding>, newErrors: Fault[], { results }: Judgement): boolean {
  const check = checkOf(finding);
  // Most checks pass over a Node that is down, since what the API says of it is old.
  const causes = ['node-not-ready', ...(check ? explainersOf(check, CHECKS) : []).map(({ id }) => id)];
  const outcome = results.find(({ id }) => id === finding.check)?.outcome;
  const isUndecided = outcome === 'needs-evidence' || outcome === 'not-applicable';
  return newErrors.some(
    (error) =>
      (node === undefined || error.node === undefined || error.node === node) &&
      (isUndecided || causes.includes(error.finding.check)),
  );
}

export interface Sight {
  now: Judgement;
  /** The same, had no added evidence aged out. */
  withLapsed(): Judgement;
  errors: Fault[];
  /** Those of `errors` that the report before did not have. */
  newErrors: Fault[];
}

/** Undefined when fresh evidence shows that the fault is gone. */
export function doubtAbout(fault: Fault<Finding>, sight: Sight): Unconfirmed['why'] | undefined {
  const wasHidden = fault.finding.unconfirmed?.why === 'hidden';
  if (isHidden(fault, wasHidden ? sight.errors : sight.newErrors, sight.now)) return 'hidden';
  if (sight.now.results.some(({ id, error }) => error && id === fault.finding.check)) return 'lapsed';
  const isLive = (source: string) => (sourcesOf(sight.now).get(source)?.kind ?? 'file') !== 'file';
  const restsOnAdded = fault.finding.evidence.some(({ origin }) => !isLive(origin.source));
  const judgement = restsOnAdded ? sight.withLapsed() : sight.now;
  return keysOf(judgement).has(fault.key) || !isSeenAgain(fault, judgement) ? 'lapsed' : undefined;
}
