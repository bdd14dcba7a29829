import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { CNIS } from '@/lib/knowledge/cnis';
import { backendOf, backendOfDevice, isCniDevice } from '@/lib/knowledge/cnis/devices';
import { cniOfAgentNames } from '@/lib/knowledge/cnis/names';

const part = (name: string) => readFileSync(`lib/collector/parts/${name}.sh`, 'utf8');
const BACKENDS = CNIS.flatMap(({ backends = [] }) => backends);

it.each(CNIS.filter(({ backends }) => backends))('$id agrees with itself', (cni) => {
  for (const backend of cni.backends ?? []) {
    if (!backend.device) continue;
    expect(backendOfDevice(backend.device, cni)).toBe(backend);
    expect(isCniDevice(backend.device)).toBe(true);
  }
  if (cni.bridge) expect(isCniDevice(cni.bridge)).toBe(true);
  if (cni.usualBackend) expect(backendOf(cni, cni.usualBackend)).toBeDefined();
  if (cni.fixes?.setIptablesBackend) expect(cniOfAgentNames(cni.daemonSet ?? cni.id)).toBe(cni.id);
});

it("takes no host's own device for a CNI's", () => {
  expect(['eth0', 'lxcbr0', 'tun0', 'tun-office', 'wg0', 'vxlan100', 'br0'].filter(isCniDevice)).toEqual([]);
});

describe('the collector', () => {
  const prefixes = /\^\(([\w|-]+)\)\[0-9a-f\]\+\[@:\]/.exec(part('network'))?.[1].split('|') ?? [];
  const folded = prefixes.map((prefix) => `${prefix}0123456789a`);

  it("folds the links of every CNI's pods, and only devices that a profile knows", () => {
    for (const { podLinks } of CNIS)
      if (podLinks) expect(folded.some((name) => podLinks.test(name))).toBe(true);
    expect(folded.filter((name) => !isCniDevice(name) && !backendOfDevice(name))).toEqual([
      'veth0123456789a',
    ]);
  });

  it('reads the offloads of every VXLAN device', () => {
    const globs = [...part('firewall').matchAll(/\/sys\/class\/net\/([\w.*]+)/g)].map(([, glob]) => glob);
    const isRead = (name: string) =>
      globs.some((glob) => (glob.endsWith('*') ? name.startsWith(glob.slice(0, -1)) : name === glob));
    const devices = BACKENDS.flatMap(({ name, device, ovsPort }) =>
      name === 'vxlan' && !ovsPort ? (device ?? []) : [],
    );
    expect(devices.length).toBeGreaterThan(0);
    expect(devices.filter((name) => !isRead(name))).toEqual([]);
  });
});
