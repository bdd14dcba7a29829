import type { Capability } from '@/lib/knowledge/capabilities';
import type { Fix, FixStep } from '@/lib/knowledge/fix';
import type { Wording } from './program';

/** The machines that said it. */
export interface Where {
  /** All of them, for a sentence: "w1 and w2". */
  nodes: string;
  /** The first, for a step's `on`. */
  host: string;
  /** The first, for kubectl. */
  node: string;
  /** Restarts its kubelet as its installer does, then reminds of the other machines. */
  restartKubelet: FixStep[];
}

/** A fault that one message proves. lib/checks/known-causes.ts makes a check of it. */
export interface KnownCause<Value extends string = string> {
  /** Of the check, and the type of its event. */
  id: string;
  family: string;
  /** Text that every such line holds, and no other fault's. */
  clue: string;
  /** Each named group must take part in every match. */
  pattern?: RegExp;
  /** See `Wording`. A pod that gets its network afterwards ends it. */
  byPlugin?: true;
  /** The types of the messages that show it to be over. A kubelet that runs ends whatever breaks `kubelet`. */
  until: readonly string[];
  breaks: readonly Capability[];
  severity: 'error' | 'warning';
  /** These four are for the check's page. */
  title: string;
  explanation: string;
  quietOn: string;
  remedy: string;
  finding(values: Record<Value, string> & Where): { title: string; effect: string; fix: Fix };
  source: string;
  sample: string;
  /** The pattern's named groups in the sample. It gives `finding` its types. */
  gives?: Record<Value, string>;
  /** A line that looks like it, and must raise nothing. */
  nearMiss: string;
}

interface Literals<Id, Family, Until> {
  id: Id;
  family: Family;
  until: readonly Until[];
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
    sample,
    source,
    cause,
  } satisfies Wording & {
    cause: unknown;
  };
}
