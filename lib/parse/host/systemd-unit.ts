import type { Format, Found } from '@/lib/parse/format';
import type { Section } from '@/lib/parse/transcript/section';
import { addCommandLine, commandLineOf } from './command-line';
import { hasLine, markMatching } from './lines';
import { commandWords, type Word } from './settings';
import { filesIn, type ShownFile } from './shown-files';
import { linesOf, statementsIn, type Statement } from './statements';
import { addVariable } from './variables';

const HEADING = /^\[(?:Unit|Service|Install)\]$/;
const UNIT_LINE = /^(?:\[(?:Unit|Service|Install)\]$|#|[A-Z][a-z][A-Za-z]{1,40}=)/;

/** `Environment="A=b c" D=e` sets two variables. */
function variablesOf({ parts, line }: Statement): Statement[] {
  const text = parts.map((part) => part.text.replace(/\\{1,2}$/, '')).join(' ');
  const assignments = text.match(/(?:"[^"]*"?|'[^']*'?|[^\s"'])+/g) ?? [];
  return statementsIn(assignments.map((assignment) => ({ ...line, text: assignment.replace(/["']/g, '') })));
}

/** Without the signs that systemd allows before the path, and the wrapping that `systemctl show` adds. */
function wordsToRun({ parts }: Statement): Word[] {
  const unwrapped = (text: string) =>
    /^\{ path=\S+ ; argv\[\]=([^;]*)/.exec(text)?.[1] ?? text.replace(/^[-@+!:]{1,3}(?=\/)/, '');
  return parts.flatMap(({ text, line }) => commandWords(line, unwrapped(text)));
}

function readUnit(section: Section, found: Found, { path: file, lines }: ShownFile): void {
  const statements = statementsIn(lines);
  const named = (name: string) => statements.filter((statement) => statement.name === name);
  const variables = named('Environment').flatMap(variablesOf);
  for (const variable of variables) addVariable(found, variable, { running: false, file });
  // etcd and flanneld take any flag from a variable too.
  const hasVariables =
    named('EnvironmentFile').length > 0 || variables.some(({ name }) => /^(?:ETCD|FLANNELD)_/.test(name));
  for (const statement of named('ExecStart')) {
    const commandLine = commandLineOf(wordsToRun(statement));
    const isComplete = !statement.isCut && !section.filtered && !hasVariables;
    if (commandLine) addCommandLine(section, found, commandLine, { running: false, file, isComplete });
  }
  for (const statement of [...named('Environment'), ...named('ExecStart')]) found.use(linesOf(statement));
  if (hasLine(lines, HEADING) || file?.includes('.service')) markMatching(found, UNIT_LINE, lines);
}

export const systemdUnit: Format = {
  name: 'systemd unit',
  read(section, found) {
    for (const file of filesIn(section, found))
      if (hasLine(file.lines, /^(?:\[Service\]$|(?:ExecStart|Environment(?:File)?) ?=)/))
        readUnit(section, found, file);
  },
};
