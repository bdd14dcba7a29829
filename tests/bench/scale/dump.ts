import { rm, stat } from 'node:fs/promises';
import { curl, diagnose } from './diagnose';
import type { LargeLab } from './large-lab';
import { figure } from './measure';

export async function benchDump(lab: LargeLab) {
  const [nodes, pods] = [lab.file('nodes.json'), lab.file('pods.json')];
  await curl(lab, '/api/v1/nodes?resourceVersion=0', 'application/json', nodes);
  await curl(lab, '/api/v1/pods?resourceVersion=0', 'application/json', pods);
  const { seconds, megabytes } = await diagnose([nodes, pods]);
  figure(
    `plumbline diagnose of a JSON dump of ${Math.round((await stat(pods)).size / 1e6)} MB`,
    seconds,
    's',
  );
  figure('  its memory', megabytes, 'MB');
  await rm(pods);
}
