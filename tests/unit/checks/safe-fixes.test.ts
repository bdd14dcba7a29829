import { describe, expect, it } from 'vitest';
import { renderMarkdown } from '@/lib/report/markdown';
import { renderText } from '@/lib/report/text';
import { CASES, diagnoseFiles } from '@/tests/support/cases';
import { commandsOf, diagnose } from '@/tests/support/diagnose';
import { breachesOf } from '@/tests/support/fix-rules';
import { diagnosePaste } from '@/tests/support/paste';

const on = (host: string, command: string, ...lines: string[]) =>
  `root@${host}:~# ${command}\n${lines.join('\n')}\n`;

const reportOfCase = (wanted: string) => diagnoseFiles(CASES.find(({ name }) => name === wanted).files);

const marksOf = ({ fix }) => fix.steps.flatMap(({ harm, backup }) => harm ?? (backup ? 'backup' : []));

describe('the rules for a fix', () => {
  const healthy = diagnose(() => {}, { masters: 1 });
  const BACKUP = { text: 'Save.', backup: true };
  const breaches = (steps, { settle = undefined, installer = 'kubeadm' } = {}) =>
    breachesOf({ check: 'check', title: '', evidence: [], settle, fix: { steps } } as never, {
      ...healthy,
      cluster: { ...healthy.cluster, installer } as never,
    }).join();

  it.each([
    'sudo kubeadm reset -f',
    'sudo rm -rf /var/lib/etcd',
    'sudo rke2-uninstall.sh',
    'kubectl delete nodes --all',
    'kubectl delete pods -A --field-selector spec.nodeName=worker-1',
    'sudo iptables -t nat -F',
    'sudo nft flush ruleset',
    'sudo reboot',
  ])('know that %s does harm', (command) => {
    const step = { text: 'Run this.', command, on: 'cp-1' };
    expect(breaches([BACKUP, step])).toContain('is not marked');
    expect(breaches([{ ...step, harm: 'outage' }, BACKUP])).toContain('before any backup');
    expect(breaches([BACKUP, { ...step, harm: 'outage' }])).toBe('');
  });

  it.each([
    ['advice with no command', { text: 'Drain and delete every Node.' }, {}, 'is not marked'],
    ["a k3s server's Node", { command: 'kubectl delete node cp-1' }, { installer: 'k3s' }, 'is not marked'],
    ['harm on a guess', { harm: 'outage' }, { settle: { text: 'Look.' } }, 'before the finding is settled'],
    ['a semicolon', { command: 'cd /etc; sudo mv a b' }, {}, 'not chained'],
    ['a bare line break', { command: 'sudo mv a b\nsudo systemctl restart kubelet' }, {}, 'not chained'],
    ['a guess', { command: 'sudo kubeadm certs renew all' }, { installer: null }, 'guesses at kubeadm'],
  ])('catch %s', (_, step, options, breach) => {
    expect(breaches([BACKUP, { text: 'Run this.', ...step }], options)).toContain(breach);
  });
});

describe('a harmful step', () => {
  const halfRemoved = () =>
    diagnosePaste(
      on(
        'w1',
        'find /etc/kubernetes',
        '/etc/kubernetes',
        '/etc/kubernetes/pki',
        '/etc/kubernetes/pki/ca.crt',
      ),
    );

  it('follows the step that settles a likely finding, which is printed once', () => {
    const report = halfRemoved();
    const [{ certainty, settle, fix }] = report.findings;
    expect(certainty).toBe('likely');
    expect(fix.steps[0]).toMatchObject({ text: expect.stringContaining(settle.text), settles: true });
    for (const render of [renderText, renderMarkdown])
      expect(render(report).split('What to run next')[0].split(settle.text)).toHaveLength(2);
  });

  it('is marked in text and in Markdown, as its backup is', () => {
    expect(renderText(halfRemoved())).toMatch(/\d\. \[BACKUP\] Save.*\d\. \[LOSES DATA\] Undo/s);
    expect(renderMarkdown(halfRemoved())).toMatch(/\d\. Backup:\*\* Save.*\d\. Loses data:\*\* Undo/s);
  });
});

describe('moving the pod range', () => {
  it("installs k3s again after a snapshot, and deletes no server's Node", async () => {
    const [finding] = (await reportOfCase('k3s-move-range-deletes-every-server')).findings;
    expect(finding.fix.steps[0].text).toContain('build a new cluster');
    expect(finding.fix.steps[1].command).toContain('k3s etcd-snapshot save');
    expect(marksOf(finding)).toEqual(['backup', 'backup', 'data-loss']);
  });

  it("says that Cilium's pool is not meant to be changed", () => {
    const { findings } = diagnose(
      ({ objects }) => {
        const config = objects.find(({ metadata }) => metadata.name === 'cilium-config');
        config.data['cluster-pool-ipv4-cidr'] = '192.168.0.0/16';
      },
      { cni: 'cilium' },
    );
    const { steps } = findings.find(({ check }) => check === 'pod-cidr-overlaps-host-network').fix;
    expect(steps[0].text).toContain('build a new cluster');
    expect(steps.find(({ text }) => text.includes('clusterPoolIPv4PodCIDRList'))).toMatchObject({
      text: expect.stringContaining('does not support'),
      harm: 'outage',
    });
  });
});

describe("an installer's own paths", () => {
  it("edits and confirms the file that kubespray's kubelet reads", async () => {
    const [{ fix }] = (await reportOfCase('kubespray-cgroup-driver-file')).findings;
    for (const words of [fix.steps[0].text, fix.steps[0].command, fix.confirm.command])
      expect(words).toContain('/etc/kubernetes/kubelet-config.yaml');
  });

  it("gives RKE2's crictl its config", async () => {
    expect(commandsOf(await reportOfCase('rke2-disk-full-crictl'), 'host-disk-full')).toContain(
      'CRI_CONFIG_FILE=/var/lib/rancher/rke2/agent/etc/crictl.yaml /var/lib/rancher/rke2/bin/crictl rmi --prune',
    );
  });

  it.each([
    [
      'flannel',
      '"--ip-masq", "--kube-subnet-mgr", "--iface=ITS-NAME"] in a HelmChartConfig for rke2-flannel',
    ],
    ['canal', 'flannel.iface in a HelmChartConfig for rke2-canal'],
  ] as const)("names the interface as RKE2's chart for %s takes it", (cni, setting) => {
    const { findings } = diagnose(({ objects }) => {
      if (cni === 'canal')
        objects.find(
          ({ kind, metadata }) => kind === 'DaemonSet' && metadata.name.includes('flannel'),
        ).metadata.name = 'rke2-canal';
      for (const { metadata, status } of objects.filter(({ kind }) => kind === 'Node')) {
        status.nodeInfo.kubeletVersion = 'v1.34.3+rke2r1';
        metadata.annotations['flannel.alpha.coreos.com/public-ip'] = '10.0.2.15';
      }
    });
    expect(findings.find(({ check }) => check === 'flannel-wrong-interface').fix.steps[0].text).toContain(
      setting,
    );
  });

  it('are asked for where the installer is unknown, and the answer tells', () => {
    const twins = ['10.0.0.5', '10.0.0.6'].map(
      (ip, index) =>
        on('w1', 'cat /etc/machine-id', String(index).repeat(32)) +
        on('w1', 'ip -br addr', `eth0 UP ${ip}/24`),
    );
    const [, ls, pgrep] = commandsOf(diagnosePaste(...twins), 'duplicate-hostname').split('\n');
    const FLAGS = '/var/lib/kubelet/kubeadm-flags.env';
    expect(commandsOf(diagnosePaste(...twins, on('w1', ls, FLAGS)), 'duplicate-hostname')).toContain(
      'kubeadm reset',
    );
    expect(diagnosePaste(on('w1', pgrep, '812 /usr/local/bin/k3s agent')).cluster.installer).toBe('k3s');
  });
});
