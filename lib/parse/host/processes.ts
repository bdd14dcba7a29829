import type { Format } from '@/lib/parse/format';
import type { Command } from '@/lib/parse/transcript/command';
import type { Line, Section } from '@/lib/parse/transcript/section';
import { addCommandLine, commandLineOf } from './command-line';
import { hasOption, matching, markMatching, type Match } from './lines';
import { commandWords } from './settings';

const TIME = String.raw`(?:\d+-)?\d+[:hd]\d\d(?:[:.]\d\d)?`;
const FOREST = String.raw`(?:[|\\_ ]{1,40} )?`;
/** The usual forms of ps have a process id first or second, and the time used just before the command. */
const PS_ROW = new RegExp(
  String.raw`^(?:\d [A-Z] )?(?:[a-z_][\w.+-]{0,31}\s+)?\d{1,8}\s+(?:\S+\s+){1,11}${TIME}\s+${FOREST}(?<command>[^\s\d].*)`,
);
/** Under "CGroup:" in `systemctl status`. */
const CGROUP_ROW = /^(?:[├└]─|[|`]-) {0,8}\d{1,8} (?<command>.*)/;
/** `pgrep -a`, `ps -o pid,args` and `ps -o args`. Only their command tells these from prose. */
const SHORT_ROW =
  /^(?:[a-z_][\w-]{0,31}\s+(?=\d))?(?:\d{1,8}\s+){0,3}(?<command>\S+(?:\s+(?:-|server\b|agent\b|\w+ process).*)?)$/;
/** A program by its full path, with flags, is a command line wherever it stands. */
const BARE_ROW = /^(?:\d{1,8}\s+)?(?<command>\/\S+\s+(?:server |agent )?--?\w.*[^\\])$/;
const HEADER = /^(?:(?:USER|UID)\s+PID\s|PID\s+[A-Z]{3}|COMMAND$)/;
const CUT_MARK = /(?:\.\.\.|…|[>+])$/;
/** Few terminals are wider. */
const WIDEST_TERMINAL = 300;

/** ps cuts its lines at the terminal's edge, unless it is piped or told not to. */
const isWide = (command: Command | undefined) =>
  command !== undefined &&
  (command.program === 'pgrep' ||
    command.pipes.length > 0 ||
    command.args.some((word) => /^-?[a-z]{0,8}ww/i.test(word)));

function listsEveryProcess(command: Command): boolean {
  const [first = ''] = command.args;
  if (command.program !== 'ps' || hasOption(command, 'Cp')) return false;
  return first.startsWith('-') && /[eA]/.test(first) ? true : first.includes('a') && first.includes('x');
}

function rowsIn(section: Section, lines: Line[]): Match[] {
  const isAsked = section.command('ps', 'pgrep') !== undefined;
  const patterns = [PS_ROW, CGROUP_ROW, isAsked ? SHORT_ROW : BARE_ROW];
  const rows = new Map<Line, Match>();
  for (const row of patterns.flatMap((pattern) => matching(lines, pattern)))
    if (!rows.has(row.line)) rows.set(row.line, row);
  // A command line that `tr` has spread over several lines is left to the reader of flags.
  return [...rows.values()].filter(({ groups }) => !/^--[a-z]/.test(groups.command ?? ''));
}

/** The width at which a terminal cut the rows: the classic 80, or one that the longest rows share. */
function edgeOf(rows: Match[]): number | undefined {
  const [longest = 0, second] = rows.map(({ line }) => line.text.length).sort((a, b) => b - a);
  return longest === 80 || (longest === second && longest > 80) ? longest : undefined;
}

export const processes: Format = {
  name: 'process list',
  read(section, found) {
    const command = section.command('ps', 'pgrep');
    const rows = rowsIn(section, found.unread);
    const edge = isWide(command) ? undefined : edgeOf(rows);
    const isForArguments = command?.args.some((word) => /\b(?:args|cmd|command)=?$/.test(word));
    for (const { line, groups } of rows) {
      const words = commandWords(line, groups.command);
      const isCut = CUT_MARK.test(line.text.slice(-3)) || line.text.length === edge;
      const commandLine = commandLineOf(isCut && words.length > 1 ? words.slice(0, -1) : words);
      if (command) found.use(line);
      if (!commandLine) continue;
      // A command line alone may be one that someone means to run.
      const running = command !== undefined || !line.text.trimStart().startsWith('/');
      if (running) found.add('process', { program: commandLine.program }, line);
      const isComplete = !isCut && (isWide(command) || isForArguments || line.text.length > WIDEST_TERMINAL);
      addCommandLine(section, found, commandLine, { running, isComplete });
    }
    if (!command || rows.length === 0) return;
    markMatching(found, HEADER);
    if (listsEveryProcess(command)) found.whole('process');
  },
};
