import type { Capability } from '@/lib/knowledge/capabilities';
import type { FixStep } from '@/lib/knowledge/fix';
import type { Wording } from './program';

/** The machines that said it. Steps are for the first, and a reminder of the others follows them. */
export interface Where {
  /** All of them, for a sentence: "w1 and w2". */
  nodes: string;
  /** For a step's `on`. */
  host: string;
  /** For kubectl. */
  node: string;
  /** Restarts its kubelet as its installer does, or takes up the init or join that was cut short. */
  resume: FixStep[];
  restartCni: FixStep;
}

type Given<Value extends string> = Record<Value, string> & Where;

/** A fault that one message proves. lib/checks/known-causes.ts makes a check of it. */
export interface KnownCause<Value extends string = string> {
  /** Of the check, and the type of its event. A plain wording of that type is another way of saying it. */
  id: string;
  /** Where the list of checks shows it: one of `FAMILIES` in lib/checks/check.ts. */
  family: string;
  /** Text that every such line holds, and no other fault's. */
  clue: string;
  /** Each named group must take part in every match. */
  pattern?: RegExp;
  /** See `Wording`. A pod that gets its network afterwards ends it. */
  byPlugin?: true;
  /** The types of the messages that show it to be over. A kubelet that runs ends whatever breaks `kubelet`. */
  until?: readonly string[];
  /** Puts the symptoms of that loss beneath it. */
  breaks?: readonly Capability[];
  /** Default: an error. */
  severity?: 'warning';
  title: string;
  /** The finding's title. Default: `title`, and " on " its machines. */
  says?(given: Given<Value>): string;
  /** What goes wrong, for the check's page. */
  explanation: string;
  /** What the operator loses by it. */
  effect: string;
  /** In a sentence, for the check's page. */
  remedy: string;
  /** Default: `remedy`, on the host. */
  fix?(given: Given<Value>): FixStep[];
  /** Default: that the kubelet stays up, that pods start, or that the message stops. */
  confirm?: FixStep;
  /** As a wording's. */
  source: string;
  sample: string;
  /** The pattern's named groups in the sample. It gives `says` and `fix` their types. */
  gives?: Record<Value, string>;
  /** A line that looks like it, and must raise nothing. */
  nearMiss: string;
}

interface Literals<Id, Family, Until> {
  id: Id;
  family: Family;
  until?: readonly Until[];
}

/** Goes among its program's wordings. The literals are kept, so the compiler refuses a misspelt family or type. */
export function knownCause<
  const Id extends string,
  const Family extends string,
  const Until extends string = never,
  Value extends string = never,
>(declared: KnownCause<Value> & Literals<Id, Family, Until>) {
  const { id, clue, pattern, byPlugin, sample, source } = declared;
  const cause: Omit<KnownCause, 'id' | 'family' | 'until'> & Literals<Id, Family, Until> = declared;
  return {
    type: id,
    sense: 'failure',
    clues: [clue],
    pattern,
    byPlugin,
    endedByHeartbeat: declared.breaks?.includes('kubelet') ? { of: 'own' } : undefined,
    sample,
    source,
    cause,
  } satisfies Wording & {
    cause: unknown;
  };
}
