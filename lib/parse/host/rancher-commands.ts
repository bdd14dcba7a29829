import { RANCHER_CONFIG } from '@/lib/evidence/facts/host-joining';
import { variableEntries } from '@/lib/parse/flags';
import type { Found } from '@/lib/parse/format';
import type { Command } from '@/lib/parse/transcript/command';
import type { Section } from '@/lib/parse/transcript/section';
import { wordsOf } from './lines';
import { addSettings, entriesOf } from './settings';

const ROLE = /^(?:server|agent)$/;

interface Start {
  area: 'k3s' | 'rke2';
  env: Record<string, string>;
  words: string[];
}

/** `k3s server …`, or the install script with its variables and arguments. */
function startOf({ program, args, env, pipes }: Command): Start | undefined {
  if ((program === 'k3s' || program === 'rke2') && ROLE.test(args[0] ?? ''))
    return { area: program, env, words: args };
  const area = (['k3s', 'rke2'] as const).find((name) => args.some((url) => url.includes(`get.${name}.io`)));
  const [shell] = pipes;
  if (!area || !shell) return undefined;
  const assignments = shell
    .map((word) => /^([A-Z][A-Z\d_]*)=(.*)$/s.exec(word))
    .filter((match) => match !== null);
  const variables = Object.fromEntries(assignments.map(([, name = '', value = '']) => [name, value]));
  return { area, env: variables, words: [...wordsOf(variables.INSTALL_K3S_EXEC ?? ''), ...shell] };
}

/** The settings of a k3s or RKE2 that was installed or started by a typed command. */
export function readRancherCommands(section: Section, found: Found): void {
  const line = { number: section.line, text: '' };
  const from = { running: false };
  for (const { area, env, words } of section.commands.flatMap((command) => startOf(command) ?? [])) {
    const variables = variableEntries(env, `${area.toUpperCase()}_`).map(([name, value]) => ({
      name: name === 'url' ? 'server' : name,
      value,
      line,
    }));
    const flags = addSettings(
      found,
      area,
      [...variables, ...entriesOf(words.map((text) => ({ text, line })))],
      from,
    );
    // RKE2's script only installs: its settings come later, in a file.
    if (area === 'rke2' && Object.keys(flags).length === 0) continue;
    const role =
      words.find((word) => ROLE.test(word)) ?? env.INSTALL_RKE2_TYPE ?? (env.K3S_URL ? 'agent' : 'server');
    if (ROLE.test(role)) found.add('setting', { area, name: 'role', value: role, ...from }, line);
    if (!words.some((word) => word.startsWith('$'))) found.whole('setting', RANCHER_CONFIG);
  }
}
