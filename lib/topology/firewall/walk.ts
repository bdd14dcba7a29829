import type { Origin } from '@/lib/evidence/evidence';
import type { FirewallChainFact, FirewallRule } from '@/lib/evidence/facts';
import { ruleFit, type Packet } from './packet';

export type Chain = Pick<FirewallChainFact, 'name' | 'policy' | 'rules' | 'complete' | 'assumed'> & {
  origin: Origin;
};

/** The chains of one table, and the one at which packets enter. */
export interface Ruleset {
  /** What its rules are kept with, and so what a fix must use. */
  tool: 'iptables' | 'nft' | 'ufw' | 'firewalld' | 'cloud';
  /** The table in nft, the zone in firewalld, the backend in iptables, the client of a cloud. */
  place?: string;
  base: Chain;
  chains: Map<string, Chain>;
}

export interface Drop {
  ruleset: Ruleset;
  chain: Chain;
  rule: FirewallRule;
  /** The rule singles this traffic out. Otherwise it takes whatever nothing allowed. */
  isAimed: boolean;
  /** It rests on something that the listing does not show. */
  assumed: boolean;
  /** The host's other tables that are sure to drop it too. */
  others?: Drop[];
}

export type Verdict =
  | { result: 'accept' }
  | { result: 'drop'; drop: Drop }
  /** `suspect` drops the packet unless a rule that was not shown accepts it. */
  | { result: 'unknown'; suspect?: Drop };

/** The drops that rest on nothing unshown. */
export const certainDrops = (verdicts: Verdict[]): Drop[] =>
  verdicts.flatMap((verdict) => (verdict.result === 'drop' && !verdict.drop.assumed ? verdict.drop : []));

/** All that can become of a packet in a chain. */
interface Fates {
  accepts: boolean;
  returns: boolean;
  drop?: Pick<Drop, 'chain' | 'rule'>;
}

/** Chains that let through no new connection between hosts or their pods, so they need not be shown. */
const PASSES_ALL =
  /^(?:KUBE-(?!ROUTER-FORWARD|POD-FW)|DOCKER|LIBVIRT_|f2b-|CNI-|NETAVARK|WEAVE-NPC-EGRESS|ufw6?-(?:after|reject|track|\w+-logging)-)/;
/** These accept their own tunnel, and leave the host's TCP ports to the rules after them. */
const PASSES_TCP = /^(?:cali-|CILIUM_)(?:INPUT|OUTPUT)$/;
const ACCEPTS_PODS = /^(?:FLANNEL|cali-(?!INPUT)|CILIUM_FORWARD|WEAVE|KUBE-|ANTREA)/;

class Walk {
  /** Some rule on the way was not shown. */
  isPartial = false;
  assumed = false;
  readonly #done = new Map<string, Fates>();

  constructor(
    private readonly chains: Map<string, Chain>,
    private readonly packet: Packet,
  ) {}

  through(chain: Chain): Fates {
    const fates: Fates = { accepts: false, returns: false };
    this.isPartial ||= !chain.complete;
    this.assumed ||= chain.assumed;
    for (const rule of chain.rules) {
      const fit = ruleFit(rule, this.packet);
      if (fit === 'no') continue;
      const step = this.#step(chain, rule);
      const goesOn = rule.type === 'jump' && step.returns;
      fates.accepts ||= step.accepts;
      fates.returns ||= step.returns && !goesOn;
      fates.drop = step.drop ?? fates.drop;
      if (fit === 'yes' && !goesOn) return fates;
    }
    return { ...fates, returns: true };
  }

  #step(chain: Chain, rule: FirewallRule): Fates {
    if (rule.chain !== undefined) return this.#enter(rule.chain);
    if (rule.type === 'drop') return { accepts: false, returns: false, drop: { chain, rule } };
    return { accepts: rule.type !== 'return', returns: rule.type === 'return' };
  }

  #enter(name: string): Fates {
    const chain = this.chains.get(name);
    if (!chain) return this.#unlisted(name);
    const known = this.#done.get(name);
    if (known) return known;
    // No kernel loads a loop, but a damaged listing may hold one.
    this.#done.set(name, { accepts: true, returns: true });
    const fates = this.through(chain);
    this.#done.set(name, fates);
    return fates;
  }

  #unlisted(name: string): Fates {
    const passes = PASSES_ALL.test(name) || (this.packet.protocol === 'tcp' && PASSES_TCP.test(name));
    this.isPartial ||= !passes;
    return { accepts: !passes && ACCEPTS_PODS.test(name), returns: true };
  }
}

function isAimedAt({ tests }: FirewallRule, { port, hook }: Packet): boolean {
  const aim = hook === 'forward' ? /source|destination/ : port === undefined ? /protocol/ : /port/;
  return tests.some(({ type, negated }) => aim.test(type) && !negated);
}

/** A packet is dropped only if every way through the rules drops it. */
export function judge(ruleset: Ruleset, packet: Packet): Verdict {
  const { base, chains } = ruleset;
  const walk = new Walk(chains, packet);
  const { accepts, returns, drop: byRule } = walk.through(base);
  const byPolicy = returns && base.policy?.type === 'drop' ? { chain: base, rule: base.policy } : undefined;
  const end = byPolicy ?? byRule;
  if (!end) return { result: walk.isPartial && !accepts ? 'unknown' : 'accept' };
  if (accepts || (returns && !byPolicy)) return { result: 'unknown' };
  const drop = { ruleset, ...end, isAimed: isAimedAt(end.rule, packet), assumed: walk.assumed };
  if (!walk.isPartial) return { result: 'drop', drop };
  const { packets } = end.rule;
  return drop.isAimed && packets !== 0
    ? { result: 'drop', drop: { ...drop, assumed: packets === undefined } }
    : { result: 'unknown', suspect: { ...drop, assumed: true } };
}
