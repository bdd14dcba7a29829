import type { Format, Found } from '@/lib/parse/format';
import type { Section } from '@/lib/parse/transcript/section';
import { markMatching } from './lines';
import { filesIn } from './shown-files';
import { statementsIn } from './statements';
import { addVariable } from './variables';

/** A proxy that the user exported applies to the kubeadm and kubectl that they run next. */
function readExports(section: Section, found: Found): void {
  const exported = section.promptless ? [] : (section.command('export')?.args ?? []);
  const lines = exported
    .filter((word) => /^\w+_proxy=/i.test(word))
    .map((text) => ({ number: section.line, text }));
  for (const statement of statementsIn(lines)) addVariable(found, statement, { running: false });
}

export const envFile: Format = {
  name: 'environment file',
  read(section, found) {
    readExports(section, found);
    for (const { path, lines } of filesIn(section, found)) {
      const running = /^\/proc\/.*environ$/.test(path ?? '');
      const from = { running, file: running ? undefined : path };
      const read = statementsIn(lines).filter((statement) => addVariable(found, statement, from));
      if (read.length > 0 && path) markMatching(found, /^(?:#|[A-Z][A-Z\d_]*=)/, lines);
      const cut = read.find(({ isCut }) => isCut);
      if (cut && !section.filtered)
        found.problem(`the value of ${cut.name} has no end`, cut.line, 'Look for a missing quote.');
    }
  },
};
