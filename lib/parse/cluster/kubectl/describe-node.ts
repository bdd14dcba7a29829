import { descriptionsIn, ownLines, type Description, type Field } from './description';
import { isoTime, NodeDraft } from './node-draft';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import type { Format } from '@/lib/parse/format';
import { matching } from '@/lib/parse/host/lines';

const MARK = /^\s*(PodCIDRs?|Taints|Unschedulable|InternalIP|Kubelet Version):|flannel\.alpha\.coreos\.com\//;
const DATE = String.raw`\w{3}, \d\d \w{3} \d{4} [\d:]{8} [+-]\d{4}`;
const CONDITION = new RegExp(
  String.raw`^(\w+)\s+(True|False|Unknown)\s+${DATE}\s+(${DATE})(?:\s+(\S+)(?:\s+(.*))?)?$`,
);
const NO_NETWORK = /^Ready\s+False\s.{0,300}NetworkPluginNotReady/;
const LONGEST_QUOTE = 400;
const TAINT = /^[\w./=-]+:(NoSchedule|NoExecute|PreferNoSchedule)$/;
/** Before 1.12, annotations were printed as labels are. */
const PAIR = /^([\w./-]+)(=|:\s+|:$)(.*)$/;
const CNI_ANNOTATION = /^(flannel\.alpha\.coreos\.com|projectcalico\.org|kube-router\.io)\//;

function readPair({ heading, value: text }: Field, next: Field | undefined, draft: NodeDraft): boolean {
  const [, key, sign, written = ''] = PAIR.exec(text) ?? [];
  if (!key) return false;
  if (sign === '=' && heading !== 'Annotations' && !CNI_ANNOTATION.test(key)) {
    const isLabel = heading === 'Labels' || key.includes('/');
    if (isLabel) draft.labels.set(key, written);
    return isLabel;
  }
  if (!key.includes('/')) return false;
  // A long value goes on the next line, where it may be cut.
  const value = written || (next && /^[[{]/.test(next.value) ? next.value : '');
  const isCut = value.endsWith('...');
  if (!isCut) draft.annotations.set(key, value);
  return true;
}

function readField(field: Field, next: Field | undefined, draft: NodeDraft): boolean {
  const { heading, isHeading, value } = field;
  if (isHeading && !/^(Labels|Annotations)$/.test(heading))
    return heading === 'Name' || draft.set(heading, value);
  const [, type, status, since = '', reason, message] = CONDITION.exec(value) ?? [];
  if (type) draft.conditions.push({ type, status, lastTransitionTime: isoTime(since), reason, message });
  return (
    type !== undefined || (TAINT.test(value) ? draft.set('taints', value) : readPair(field, next, draft))
  );
}

/** Its pods come after everything that is read. */
const isComplete = ({ filtered, value }: Description) =>
  !filtered &&
  ['Name', 'Labels', 'Annotations', 'Conditions', 'Addresses', 'Non-terminated Pods'].every(
    (heading) => value(heading) !== undefined,
  );

export const describeNode: Format = {
  name: 'kubectl describe node',
  read(section, found) {
    for (const description of descriptionsIn(section, found, 'node', MARK)) {
      const { name, fields } = description;
      const draft = new NodeDraft(name);
      fields.forEach((field, index) => {
        if (readField(field, fields[index + 1], draft)) draft.lines.push(field.line);
      });
      draft.report(found, isComplete(description));
      if (draft.lines.length > 0) found.use(ownLines(description));
    }
    // A grep for the condition drops the node's name.
    for (const { line } of matching(found.unread, NO_NETWORK)) {
      const text = line.text.trim().replace(/\s+/g, ' ').slice(0, LONGEST_QUOTE);
      found.add('event', { type: 'cni-uninitialised', text, count: 1 }, line, UNNAMED_HOST);
    }
  },
};
