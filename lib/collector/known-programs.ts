/** Tells the script's host parts what Plumbline knows of programs, so that they keep no lists of their own. */
import { INSTALLER_PROGRAMS, INSTALLER_UNITS } from '@/lib/knowledge/installers';
import { PROGRAMS, WORDINGS } from '@/lib/knowledge/programs';
import { unique } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';

/** As parts/logs.sh folds a line. So a paste that shows the script itself holds none of the messages. */
const folded = (clue: string) =>
  clue.replace(/[a-z]+/g, (word) => word.toUpperCase()).replace(/[^A-Z\d]/g, '_');

const LISTS = {
  INSTALLERS: INSTALLER_PROGRAMS.join('|'),
  UNITS: unique([...PROGRAMS.flatMap(({ units = [] }) => units), ...INSTALLER_UNITS]).join(' '),
  PODS: PROGRAMS.flatMap(({ pods = [] }) => pods).join(' '),
  CLUES: unique(WORDINGS.flatMap(({ clues }) => clues.map(folded))).join('\n'),
};

export const withKnownPrograms = (script: string): string =>
  Object.entries(LISTS).reduce(
    (filled, [name, list]) => filled.replace(new RegExp(`^${name}=''$`, 'm'), () => `${name}=${sh`${list}`}`),
    script,
  );
