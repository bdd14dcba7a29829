import { z } from 'zod';
import type { Format } from '@/lib/parse/format';
import { jsonIn } from './json-blocks';
import { matching } from './lines';
import { addSettings, flagValue } from './settings';
import { pathOf } from './shown-files';

const daemonJson = z.looseObject({ 'exec-opts': z.array(z.string()).default([]) });
const TELLING = /"(?:exec-opts|bip|storage-driver|log-driver|insecure-registries|registry-mirrors)"\s*:/;
/** In `docker info`, and grepped from daemon.json. */
const DRIVER =
  /^(?:(?<info>Cgroup Driver: )|(?:"exec-opts": ?\[ ?)?"native\.cgroupdriver=)(?<driver>systemd|cgroupfs)(?:"|$)/;

/** To `docker info --format`. */
const ANSWER = /^(?<info>)(?<driver>systemd|cgroupfs)$/;

export const dockerConfig: Format = {
  name: 'Docker config',
  read(section, found) {
    const file = pathOf(section);
    const isOne = (text: string) => file?.endsWith('daemon.json') || TELLING.test(text);
    for (const { value, lines } of jsonIn(found, {
      title: "Docker's daemon.json",
      isOne,
      schema: daemonJson,
    })) {
      const options = value['exec-opts'].map((option): [string, unknown] => ['exec-opt', option]);
      const given = [
        ...options,
        ...['bip', 'mtu', 'iptables', 'ip-masq', 'ip-forward'].map((key): [string, unknown] => [
          key,
          value[key],
        ]),
      ];
      const entries = given.flatMap(([name, raw]) => {
        const [line, text] = [lines.find((own) => own.text.includes(`"${name}`)), flagValue(raw)];
        return line && text !== undefined ? [{ name, value: text, line }] : [];
      });
      addSettings(found, 'docker', entries, { running: false, file });
    }
    const answers = section.typed?.includes('.CgroupDriver') ? matching(found.unread, ANSWER) : [];
    for (const { line, groups } of [...answers, ...matching(found.unread, DRIVER)]) {
      const from = groups.info !== undefined ? { running: true } : { running: false, file };
      addSettings(found, 'docker', [{ name: 'cgroup-driver', value: groups.driver ?? '', line }], from);
    }
  },
};
