import { tmpdir } from 'node:os';
import path from 'node:path';
import { PROTOBUF } from '@/lib/sources/kubernetes/protobuf/list';
import { CLI, LAB_BIN } from '@/tests/lab/lab';
import { assertFound } from './cluster';
import type { LargeLab } from './large-lab';
import { costOf, figure, median, repeated } from './measure';

const RUNS = 3;

type Cost = Awaited<ReturnType<typeof costOf>>;

async function usualCost(run: () => Promise<Cost>) {
  const costs = await repeated(RUNS, run);
  return {
    seconds: median(costs.map(({ seconds }) => seconds)),
    megabytes: Math.max(...costs.map(({ megabytes }) => megabytes)),
  };
}

export async function diagnose(args: string[]): Promise<Cost> {
  const cost = await costOf(process.execPath, [CLI, 'diagnose', '--format', 'json', ...args], {
    HOME: tmpdir(),
  });
  assertFound(JSON.parse(cost.output));
  return cost;
}

/** curl's own User-Agent makes the server indent its JSON. */
export function curl(lab: LargeLab, route: string, accept: string, into = '/dev/null') {
  const tls = [
    '--cacert',
    lab.file('ca.crt'),
    '--cert',
    lab.file('admin.crt'),
    '--key',
    lab.file('admin.key'),
  ];
  const args = ['-fsS', '--noproxy', '*', '--http1.1', '-A', 'bench', '-H', `Accept: ${accept}`, '-o', into];
  return costOf('curl', [...args, ...tls, lab.server + route], {});
}

async function ownCost(lab: LargeLab) {
  const raw = await usualCost(() => curl(lab, '/api/v1/pods?resourceVersion=0', PROTOBUF));
  figure('The pods alone as protobuf, by curl', raw.seconds, 's');
  const own = await usualCost(() => diagnose(['--kubeconfig', lab.kubeconfig]));
  figure('plumbline diagnose', own.seconds, 's');
  return own;
}

/** Gives Plumbline's time. */
export async function benchBesideKubectl(lab: LargeLab): Promise<number> {
  const args = ['--cache-dir', lab.file('cache'), 'get', 'nodes,pods', '-A', '-o', 'wide'];
  const kubectl = await usualCost(() => costOf(path.join(LAB_BIN, 'kubectl'), args, lab.env));
  figure('kubectl get nodes,pods -A -o wide', kubectl.seconds, 's');
  figure('  its memory', kubectl.megabytes, 'MB');
  const own = await ownCost(lab);
  figure("  of kubectl's time", own.seconds / kubectl.seconds, '', { most: 0.2 });
  figure('  its memory', own.megabytes, 'MB', { most: 300 });
  return own.seconds;
}

export async function benchAtFullSize(lab: LargeLab, secondsAtAFifth: number) {
  const own = await ownCost(lab);
  figure('  of its time at a fifth of the size', own.seconds / secondsAtAFifth, '', { most: 6 });
  figure('  its memory', own.megabytes, 'MB', { most: 700 });
}
