import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import type { Destination } from './report-destination';
import { printable } from '@/lib/report/printable';
import { causeOf } from '@/lib/server/errors';
import { collectOverSsh, type CollectorRun } from '@/lib/sources/ssh';
import type { SshHost } from '@/lib/sources/ssh-hosts';
import { count, list } from '@/lib/util/words';

/** By default, sshd starts to drop logins beyond 10 at once, and one jump host may carry them all. */
const AT_ONCE = 8;

const say = (line: string) => console.error(printable(line));

const GAPS: [note: string, said: string][] = [
  ['needs root', ', without what only root may read (use --sudo)'],
  ['not a Node', ', without probes, as it is no Node of the cluster'],
  ['timed out', ', but some commands timed out'],
];

const gapsIn = (report: string): string =>
  GAPS.flatMap(([note, said]) => (report.includes(`\nplumbline: ${note}`) ? said : [])).join('');

/** Each ssh runs in a session of its own, which Ctrl-C does not reach. */
function cancelledBySignal(): AbortSignal {
  const controller = new AbortController();
  setMaxListeners(AT_ONCE, controller.signal);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(signal, () => {
      controller.abort();
      process.kill(process.pid, signal);
    });
  }
  return controller.signal;
}

/** Prints a line as each host ends, and says whether all of them gave a report. */
export async function collectHosts(hosts: SshHost[], run: CollectorRun, to: Destination): Promise<boolean> {
  const cancelled = cancelledBySignal();
  const limit = pLimit(AT_ONCE);
  const failed: string[] = [];
  let ended = 0;

  async function outcomeOf(host: SshHost): Promise<string> {
    try {
      const report = await collectOverSsh(host, run, cancelled);
      await to.keep(host.name, report);
      return `collected${gapsIn(report)}`;
    } catch (error) {
      failed.push(host.name);
      return `failed. ${causeOf(error)}`;
    }
  }

  say(`Collecting from ${count(hosts.length, 'host')}…`);
  await Promise.all(
    hosts.map(async (host) => {
      const outcome = await limit(outcomeOf, host);
      say(`[${++ended}/${hosts.length}] ${host.name}: ${outcome}`);
    }),
  );
  if (failed.length > 0) say(`No report from ${list(failed.toSorted(), 10)}.`);
  if (failed.length < hosts.length)
    say(`Kept ${count(hosts.length - failed.length, 'report')}. ${to.nextStep}`);
  return failed.length === 0;
}
