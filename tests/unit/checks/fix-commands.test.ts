/** Runs printed commands in a real shell, with their paths moved into a temporary folder. */
import { spawnSync } from 'node:child_process';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { PUT_CONTAINERD_ON_SYSTEMD, USE_CONTAINERD_DEFAULTS } from '@/lib/fixes/runtime';
import { KUBEADM_STATE } from '@/lib/knowledge/installers/kubeadm';
import { saveFolders } from '@/lib/knowledge/saving';
import { diagnosePaste } from '@/tests/support/paste';
import path from 'node:path';

let root: string;

function write(file: string, text: string) {
  mkdirSync(path.dirname(root + file), { recursive: true });
  writeFileSync(root + file, text, { mode: 0o755 });
}

const read = (file: string) => readFileSync(root + file, 'utf8');
const program = (name: string, script: string) => write(`/bin/${name}`, `#!/bin/sh\n${script}\n`);

const run = ({ command = '' }) =>
  spawnSync('sh', ['-c', command.replace(/(?<= )\/(?=etc|var|root)/g, `${root}/`)], {
    env: { ...process.env, PATH: `${root}/bin:${process.env.PATH}` },
  }).status;

beforeEach(() => {
  root = mkdtempSync(path.join(tmpdir(), 'fix-'));
  program('sudo', 'exec "$@"');
  program('systemctl', `echo "$@" >>${root}/systemctl`);
});
afterEach(() => rmSync(root, { recursive: true }));

describe("containerd's cgroup driver", () => {
  const CONFIG = '/etc/containerd/config.toml';
  const OPTIONS = "  [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc.options]\n";
  const config = (line: string) => `version = 3\n${OPTIONS}${line}    Root = ''\n  [timeouts]\n`;
  const ON_SYSTEMD = config('SystemdCgroup = true\n');

  it.each([
    ['false', config('    SystemdCgroup = false\n')],
    ['missing', config('')],
    ['without its table', 'version = 3\n'],
  ])('becomes systemd where the line is %s, and the old file is kept', (_, before) => {
    write(CONFIG, before);
    write('/defaults', config(''));
    program('containerd', `cat ${root}/defaults`);
    PUT_CONTAINERD_ON_SYSTEMD.forEach(run);
    expect([read(CONFIG), read(`${CONFIG}.bak`), read('/systemctl')]).toEqual([
      ON_SYSTEMD,
      before,
      'restart containerd\n',
    ]);
  });

  it.each(['', '    SystemdCgroup = false\n'])('is systemd in defaults that had "%s"', (line) => {
    write(CONFIG, 'disabled_plugins = ["cri"]\n');
    write('/defaults', config(line));
    program('containerd', `cat ${root}/defaults`);
    expect(run(USE_CONTAINERD_DEFAULTS)).toBe(0);
    expect([read(CONFIG), read(`${CONFIG}.~1~`)]).toEqual([ON_SYSTEMD, 'disabled_plugins = ["cri"]\n']);
  });
});

describe('leaked addresses', () => {
  const FOLDER = '/var/lib/cni/networks/cbr0';
  const [LIVE, GONE] = ['a', 'b'].map((digit) => digit.repeat(64));
  const KEPT = ['10.244.1.2', '10.244.1.4', 'last_reserved_ip.0', 'lock'];

  function firstStep() {
    const files = Array.from({ length: 253 }, (_, index) => `10.244.1.${index + 2}`);
    const [{ check, fix }] = diagnosePaste(`root@w1:~# ls ${FOLDER}\n${files.join('\n')}\n`).findings;
    expect(check).toBe('host-local-ipam-leak');
    return fix.steps.find(({ settles }) => !settles);
  }

  beforeEach(() => {
    const old = {
      '10.244.1.2': `${LIVE}\r\neth0`,
      '10.244.1.3': `${GONE}\r\neth0`,
      'last_reserved_ip.0': '',
      lock: '',
    };
    for (const [name, text] of Object.entries(old)) {
      write(`${FOLDER}/${name}`, text);
      utimesSync(`${root}${FOLDER}/${name}`, 0, 0);
    }
    write(`${FOLDER}/10.244.1.4`, 'c'.repeat(64));
  });

  it('are released first without a drain, and those of running or starting pods stay', () => {
    program('crictl', `echo ${'d'.repeat(64)}; echo ${LIVE}`);
    expect(run(firstStep())).toBe(0);
    expect(readdirSync(root + FOLDER)).toEqual(KEPT);
    expect(read('/var/lib/cni/leaked/10.244.1.3')).toContain(GONE);
  });

  it.each(['exit 1', 'exit 0'])('all stay when the runtime lists nothing (%s)', (script) => {
    program('crictl', script);
    expect(run(firstStep())).not.toBe(0);
    expect(readdirSync(root + FOLDER)).toHaveLength(KEPT.length + 1);
  });
});

it("saves what a host has of kubeadm's folders, in a new archive each time", () => {
  write('/etc/kubernetes/pki/ca.key', 'key');
  mkdirSync(`${root}/root`);
  expect([run(saveFolders(KUBEADM_STATE)), run(saveFolders(KUBEADM_STATE))]).toEqual([0, 0]);
  const copies = readdirSync(`${root}/root`).map((name) =>
    String(spawnSync('tar', ['-xzOf', `${root}/root/${name}`]).stdout),
  );
  expect(copies).toEqual(['key', 'key']);
});
