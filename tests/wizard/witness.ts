/** Times each stage twice, apart from Plumbline: when the cluster tells the test of it, and when the page shows it. */
import { expect, test, type Page } from '@playwright/test';
import type { ChildProcess } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { HostsLab } from '@/tests/lab/hosts-lab';
import { listMembers, memberIn, type Host } from './hosts';

const MOST_DELAY_MS = 3000;
/** The test hears of an event a little late too. A page that is further ahead of it has guessed. */
const MOST_LEAD_MS = 1500;

const STAGES = ['token-signed', 'certificate-issued', 'registered', 'pod-cidr', 'cni-ready', 'ready'];

function firstTimes() {
  const times = new Map<string, number>();
  return { times, note: (event: string) => void (times.has(event) || times.set(event, Date.now())) };
}

function stagesOfNode({ metadata, spec, status }) {
  const ready = status.conditions?.find(({ type }) => type === 'Ready');
  const hasNetwork =
    ready?.status === 'True' && metadata.annotations['flannel.alpha.coreos.com/backend-type'];
  return [
    'registered',
    ...(spec.podCIDR ? ['pod-cidr'] : []),
    ...(hasNetwork ? ['cni-ready'] : []),
    ...(ready?.status === 'True' ? ['ready'] : []),
  ];
}

function watchCluster(lab: HostsLab, { name, role }: Host) {
  const { times, note } = firstTimes();
  const children: ChildProcess[] = [];
  let isStopped = false;
  /** A watch ends when the API server stalls, as it may while a second member joins its etcd. */
  function follow(command: string[], onLine: (line: string) => void) {
    if (isStopped) return;
    const child = lab.spawn('exec', 'switch', ...command);
    children.push(child);
    createInterface(child.stdout).on('line', onLine);
    child.on('exit', () => setTimeout(() => follow(command, onLine), 300).unref());
  }
  const watch = (route: string, eventsOf: (object) => string[]) =>
    follow(['kubectl', 'get', '--raw', `${route}&watch=true&resourceVersion=0`], (line) => {
      const { type, object } = JSON.parse(line);
      if (type !== 'ERROR') eventsOf(object).forEach(note);
    });

  watch('/api/v1/namespaces/kube-public/configmaps?fieldSelector=metadata.name=cluster-info', ({ data }) =>
    Object.keys(data),
  );
  watch('/apis/certificates.k8s.io/v1/certificatesigningrequests?', ({ spec, status }) =>
    status.certificate ? [spec.username] : [],
  );
  watch(`/api/v1/nodes?fieldSelector=metadata.name=${name}`, stagesOfNode);
  if (role === 'control-plane') {
    follow(listMembers(lab), (line) => {
      const member = memberIn(line);
      if (member.name === name && member.votes) note('etcd-voting');
    });
  }
  function stop() {
    isStopped = true;
    children.forEach((child) => child.kill());
  }
  return { times, stop };
}

async function watchPage(page: Page) {
  const { times, note } = firstTimes();
  function observe() {
    const report = () =>
      document
        .querySelectorAll<HTMLElement>('[data-stage][data-state=done]')
        .forEach(({ dataset }) => window['noteStage'](dataset.stage));
    new MutationObserver(report).observe(document, { subtree: true, childList: true, attributes: true });
  }
  await page.exposeFunction('noteStage', note);
  await page.addInitScript(observe);
  await page.evaluate(observe);
  return times;
}

export async function witness(page: Page, lab: HostsLab, host: Host) {
  const shown = await watchPage(page);
  const cluster = watchCluster(lab, host);
  page.on('close', cluster.stop);
  const stages = host.role === 'worker' ? STAGES : [...STAGES, 'etcd-voting'];

  return async function expectPromptStages(tokenId: string) {
    const events = {
      'token-signed': `jws-kubeconfig-${tokenId}`,
      'certificate-issued': `system:bootstrap:${tokenId}`,
    };
    const delayOf = (stage: string) =>
      Number(shown.get(stage)) - Number(cluster.times.get(events[stage] ?? stage));
    await expect.poll(() => stages.filter((stage) => Number.isNaN(delayOf(stage)))).toEqual([]);
    cluster.stop();

    const description = stages.map((stage) => `${stage} ${delayOf(stage)}`).join(', ');
    test.info().annotations.push({ type: 'delays in ms', description });
    console.log(`${host.name}: ms until shown: ${description}`);
    if (!process.env.TIMED) return;
    for (const stage of stages) {
      expect.soft(delayOf(stage), `ms until ${stage} showed`).toBeLessThanOrEqual(MOST_DELAY_MS);
      expect.soft(delayOf(stage), `ms until ${stage} showed`).toBeGreaterThan(-MOST_LEAD_MS);
    }
  };
}
