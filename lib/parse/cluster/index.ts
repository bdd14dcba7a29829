import type { Format } from '@/lib/parse/format';
import { parseDump } from '@/lib/parse/kubernetes/dump';

const objects: Format = {
  name: 'Kubernetes objects',
  read(section, found) {
    const parsed = parseDump(section.raw, found.where);
    if (!parsed) return;
    found.problems.push(...parsed.problems);
    found.addObservations(parsed.observations, 'all');
  },
};

export const DOCUMENT_FORMATS: Format[] = [objects];

export const CLUSTER_FORMATS: Format[] = [];
