import type { FixStep } from '@/lib/knowledge/fix';
import type { Report } from '@/lib/report/report';

/** The tools, units and paths that belong to one installer. */
const OWN_WORDS = {
  kubeadm: /kubeadm|\/etc\/kubernetes|(?:systemctl \S+|-u) kubelet/,
  kubespray: /ansible|inventory/,
  k3s: /k3s/,
  rke2: /rke2/i,
  talos: /talos/i,
  k0s: /k0s/,
  microk8s: /microk8s/i,
  openshift: /openshift/i,
  kind: /\bkind's/,
};

export const wordsOf = (steps: (FixStep | undefined)[]) =>
  steps.map((step) => `${step?.text ?? ''} ${step?.command ?? ''}`).join('\n');

export const installersIn = (words: string) =>
  Object.entries(OWN_WORDS).flatMap(([id, pattern]) => (pattern.test(words) ? id : []));

/** All that a check's finding tells the reader to do. */
export function adviceOf({ findings }: Report, check: string): string {
  const finding = findings.find((each) => each.check === check);
  if (!finding) throw new Error(`No ${check} among: ${findings.map((each) => each.check).join(', ')}`);
  return wordsOf([finding.settle, ...finding.fix.steps, finding.fix.confirm]);
}
