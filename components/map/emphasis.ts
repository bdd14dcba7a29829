import { useMemo } from 'react';
import { openFindingOf } from '@/components/findings/finding-tree';
import { hasProblem } from '@/components/nodes/node-state';
import type { Mark } from '@/components/report/comparison';
import { useComparison, useReport } from '@/components/report/report-context';
import { useProblemsOnly, useSelection } from '@/components/report/view-state';
import type { ReportNode } from '@/lib/report/report';

/** What the user has singled out. */
export interface Emphasis {
  node: string | null;
  peer: string | null;
  /** The machines that the open finding blames. */
  blamed: ReadonlySet<string>;
  problemsOnly: boolean;
  /** How machines differ from the snapshot that is being compared with. */
  marks?: ReadonlyMap<string, Mark>;
}

export const isSelected = (name: string, { node, peer }: Emphasis): boolean => name === node || name === peer;

export const isFaded = ({ node }: { node: ReportNode }, emphasis: Emphasis): boolean =>
  emphasis.problemsOnly && !hasProblem(node) && !isSelected(node.name, emphasis);

export function useEmphasis(): Emphasis {
  const { findings } = useReport();
  const { node, peer, finding } = useSelection();
  const comparison = useComparison();
  const [problemsOnly] = useProblemsOnly();
  return useMemo(() => {
    // A comparison opens no finding by itself, and can open one that has cleared.
    const open = comparison ? findings.find(({ id }) => id === finding) : openFindingOf(findings, finding);
    const blamed = new Set(node ? [] : open?.nodes);
    return { node, peer, blamed, problemsOnly, marks: comparison?.marks };
  }, [findings, node, peer, finding, problemsOnly, comparison]);
}
