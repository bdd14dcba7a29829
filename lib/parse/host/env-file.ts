import type { Format } from '@/lib/parse/format';
import { markMatching } from './lines';
import { readKubectlServer, readManifestProxy, readShellProxy } from './proxy-variables';
import { filesIn } from './shown-files';
import { statementsIn, type Statement } from './statements';
import { addVariable } from './variables';

/** Of two variables that differ only in case, Go reads the upper-case one, so that must come last. */
const upperCaseLast = (a: Statement, b: Statement) =>
  Number(/^[A-Z]/.test(a.name)) - Number(/^[A-Z]/.test(b.name));

export const envFile: Format = {
  name: 'environment file',
  read(section, found) {
    readShellProxy(section, found);
    readKubectlServer(section, found);
    for (const { path, lines } of filesIn(section, found)) {
      if (path?.endsWith('kube-apiserver.yaml')) readManifestProxy(found, lines, path);
      const running = /^\/proc\/.*environ$/.test(path ?? '');
      const from = { running, file: running ? undefined : path };
      const read = statementsIn(lines)
        .sort(upperCaseLast)
        .filter((statement) => addVariable(found, statement, from));
      if (read.length > 0 && path) markMatching(found, /^(?:#|[A-Z][A-Z\d_]*=)/, lines);
      const cut = read.find(({ isCut }) => isCut);
      if (cut && !section.filtered)
        found.problem(`the value of ${cut.name} has no end`, cut.line, 'Look for a missing quote.');
    }
  },
};
