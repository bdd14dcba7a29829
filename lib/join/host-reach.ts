/** Whether the host reaches the API endpoint, from the collector's try. */
import { LIST_RULES } from '@/lib/fixes/firewall';
import { quoteProbe } from '@/lib/topology/traffic/symptoms';
import type { Known } from '@/lib/evidence/known';
import type { FixStep } from '@/lib/knowledge/fix';
import { portOf } from '@/lib/net/ports';
import { canonicalIp } from '@/lib/net/range';
import { hostOf } from '@/lib/net/scope';
import { sh } from '@/lib/util/shell';
import { joinEndpoint, workingMaster } from './endpoint';
import { foreseen, type Rehearsal } from './rehearsal';
import { judge, met, unknown, unmet, type Verdict } from './requirement';

function remedies({ target, port = 0, result }: Known<'probe'>, rehearsal: Rehearsal): FixStep[] {
  const { newcomer, cluster } = rehearsal;
  const on = newcomer.name;
  const server = (cluster.machines.find(target) ?? workingMaster(newcomer, cluster))?.name;
  const resolve = {
    text: `See that ${target} resolves there. If not, add it to DNS or /etc/hosts.`,
    on,
    command: sh`getent hosts ${target}`,
  };
  const listen = {
    text: 'See that the API server, or its balancer, listens on that port.',
    on: server,
    command: sh`sudo ss -ltnp sport = ${`:${port}`}`,
  };
  return [
    ...(canonicalIp(target) ? [] : [resolve]),
    ...(result === 'refused' ? [listen] : []),
    {
      text: `Allow TCP ${port} from ${newcomer.address} in the firewall of ${server ?? 'each master'}, and in any security group on the way. This lists the rules.`,
      on: server,
      command: LIST_RULES,
    },
    { text: `See that no rule on ${on} itself stops it from going out.`, on, command: LIST_RULES },
  ];
}

function failureOf({ result, target }: Known<'probe'>): string {
  if (result === 'refused') return 'is closed or blocked: the connection is refused';
  if (result !== 'unreachable') return 'is blocked: nothing answers';
  return canonicalIp(target)
    ? 'is blocked or out of reach: there is no route to it'
    : 'is out of reach: its name does not resolve';
}

export function reachesApi(rehearsal: Rehearsal): Verdict {
  const { newcomer, host, cluster, setup } = rehearsal;
  const endpoint = joinEndpoint({ newcomer, topology: cluster, setup }) ?? '';
  const dialled = hostOf(endpoint) ?? '';
  // The collector dials the address that a name resolves to.
  const probe = host.facts
    .on('probe')
    .findLast(
      ({ port, target }) => port === portOf(endpoint) && (target === dialled || !canonicalIp(dialled)),
    );
  const proxies = foreseen(rehearsal, 'proxy-intercepts-api-traffic');
  if (!probe || !endpoint)
    return judge(
      proxies,
      unknown(
        "The report has no try of the API endpoint. This join's own collector makes one, with curl, bash or nc.",
      ),
    );
  if (probe.result === 'answered') return judge(proxies, met(`${endpoint} answers.`));

  const blocked = unmet('firewall-blocks-api-port', {
    severity: 'error',
    nodes: [newcomer],
    title: `From ${host.name}, the API port ${endpoint} ${failureOf(probe)}`,
    effect: 'The join would try in silence for five minutes, and then fail.',
    evidence: [quoteProbe(probe)],
    fix: { steps: remedies(probe, rehearsal) },
  });
  // With the master's report, the check names the very rule.
  return judge(foreseen(rehearsal, 'firewall-blocks-api-port'), blocked);
}
