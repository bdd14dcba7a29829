/** Where to look when something has failed and no finding says why. */
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import type { Known } from '@/lib/evidence/known';
import { PROGRAMS } from '@/lib/knowledge/programs';
import { cniOfAgentNames, daemonSetOfPod } from '@/lib/knowledge/cnis/names';
import type { Topology } from '@/lib/topology/topology';
import { uniqueBy } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import type { NextStep } from './report';

const EXITS = /Crash|Error$|OOMKilled/;
const SYSTEM_PODS = PROGRAMS.flatMap(({ name, pods = [], staticPod }) => (staticPod ? `${name}-` : pods));

const isOfCluster = ({ name, namespace }: Known<'pod'>) =>
  namespace === 'kube-system' ||
  SYSTEM_PODS.some((start) => name.startsWith(start)) ||
  cniOfAgentNames(daemonSetOfPod(name) ?? name) !== undefined;

function ofPod({ name, namespace = 'kube-system', stuckOn = '' }: Known<'pod'>): NextStep {
  return EXITS.test(stuckOn)
    ? {
        command: sh`kubectl -n ${namespace} logs ${name} --all-containers --tail=50`,
        on: [],
        why: `Shows why ${name} exits.`,
      }
    : {
        command: sh`kubectl -n ${namespace} describe pod ${name}`,
        on: [],
        why: `Shows what ${name} waits for.`,
      };
}

function ofUnit({ unit, origin: { host = UNNAMED_HOST } }: Known<'service'>): NextStep {
  return {
    command: sh`sudo journalctl -u ${unit} -n 100 --no-pager`,
    on: [host],
    why: `Shows why ${unit} fails.`,
  };
}

/** The logs of the units and of the cluster's own pods that fail. One of each kind tells enough. */
export function leadsIn({ facts }: Topology): NextStep[] {
  // A host report has its units' logs in it.
  const units = facts
    .all('service')
    .filter(({ state, origin }) => (state === 'failed' || state === 'restarting') && !origin.time);
  const pods = facts.all('pod').filter((pod) => pod.stuckOn && !pod.terminating && isOfCluster(pod));
  return [
    ...uniqueBy(units, ({ unit }) => unit).map(ofUnit),
    ...uniqueBy(pods, ({ name, daemonSet }) => daemonSet ?? name.split('-', 2).join()).map(ofPod),
  ];
}
