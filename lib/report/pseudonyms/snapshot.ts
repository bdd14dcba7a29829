import { checkOf } from '@/lib/checks/catalogue';
import type { Finding } from '@/lib/checks/finding';
import type { Evidence } from '@/lib/evidence/evidence';
import type { Report } from '@/lib/report/report';
import { analyseAgain, heldIn } from '@/lib/report/standing';
import { list } from '@/lib/util/words';
import { pseudonymsOf } from './pseudonymise';

/** An unconfirmed finding has no evidence to be worded from again, so it is told in its check's general words. */
function inGeneral(held: Finding, index: number, replace: (text: string) => string): Finding[] {
  const { severity, certainty, unconfirmed } = held;
  const check = checkOf(held);
  if (!check || !unconfirmed) return [];
  const nodes = held.nodes.map(replace);
  return [
    {
      id: `${check.id}:unconfirmed-${index + 1}`,
      check: held.check,
      severity,
      certainty,
      nodes,
      causedBy: null,
      title: nodes.length > 0 ? `${check.title}, on ${list(nodes)}` : check.title,
      effect: check.explanation,
      unconfirmed: { since: unconfirmed.since, why: unconfirmed.why },
      compared: [],
      evidence: [],
      fix: {
        steps: [{ text: 'Bring new evidence. If the fault is still there, its finding then has the fix.' }],
      },
      links: [],
    },
  ];
}

/** Made from the evidence, so the cluster's name, the label and the mutes cannot get into it. */
export function pseudonymisedSnapshot(original: { evidence: Evidence; report: Report }, key: string) {
  const { evidence, replace } = pseudonymsOf(original.evidence, key);
  const held = heldIn(original.report).flatMap((finding, index) => inGeneral(finding, index, replace));
  return { evidence, report: analyseAgain(evidence, held, { now: new Date(original.report.createdAt) }) };
}
