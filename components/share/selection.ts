import type { Report } from '@/lib/report/report';
import type { Selection } from '@/lib/server/history-types';

/** Pseudonyms leave private addresses as they are. One that several machines hold tells nothing. */
function machineByAddress(name: string, shown: Report, shared: Report): string | undefined {
  const holders = ({ nodes }: Report, address: string) =>
    nodes.filter(({ addresses }) => addresses.includes(address));
  const telling = shown.nodes
    .find((node) => node.name === name)
    ?.addresses.find((address) => [shown, shared].every((report) => holders(report, address).length === 1));
  return telling && holders(shared, telling)[0]?.name;
}

/** Pseudonyms change a finding's id, but not its place among those of its check. */
function findingByPlace(id: string, shown: Report, shared: Report): string | undefined {
  const check = shown.findings.find((finding) => finding.id === id)?.check;
  const ofCheck = ({ findings }: Report) => findings.filter((finding) => finding.check === check);
  const [before, after] = [ofCheck(shown), ofCheck(shared)];
  // Muted findings are moved to the end, and a pseudonymised report has no mutes.
  const isReordered = before.some(({ muted }) => muted) && before.some(({ muted }) => !muted);
  if (isReordered || before.length !== after.length) return undefined;
  return after[before.findIndex((finding) => finding.id === id)]?.id;
}

/** What is selected on the page, in the names of the report that is shared. What has no match is dropped. */
export function selectionIn(
  shared: Report,
  { shown, selected, pseudonyms }: { shown: Report; selected: Selection; pseudonyms: boolean },
): Selection {
  const node = pseudonyms
    ? selected.node && machineByAddress(selected.node, shown, shared)
    : shared.nodes.find(({ name }) => name === selected.node)?.name;
  const finding = pseudonyms
    ? selected.finding && findingByPlace(selected.finding, shown, shared)
    : shared.findings.find(({ id }) => id === selected.finding)?.id;
  return { ...(node && { node }), ...(finding && { finding }) };
}
