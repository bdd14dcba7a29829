/** One wording of something that a program says. A line gives one event for each type that it matches. */
export interface Wording {
  type: string;
  /** `recovery`: something works, or works again. `notice`: it proves neither that nor a fault. */
  sense: 'failure' | 'recovery' | 'notice';
  /** Text of which every such line holds one. Few lines do, so the patterns run on few. */
  clues: readonly string[];
  /** Its first group that matches is the event's subject, and its named groups are the event's values. */
  pattern?: RegExp;
  /** Other programs use the same words, so they count only in this one's log. */
  ownLogOnly?: true;
  /** It tells of a pod that got no network, so a pod that gets one afterwards ends it. */
  failsPod?: true;
  /** Said by the CNI's plugin when a runtime calls it, and not by its agent. That fails a pod. */
  byPlugin?: true;
  /**
   * A Node's later heartbeat shows that it is over: that of its `own` host, or of `any` node, since etcd stored it.
   * Nodes stay Ready through most faults, so few messages have this. One wording speaks for its type.
   */
  endedByHeartbeat?: { of: 'own' | 'any'; unlessAbout?: readonly string[] };
  /** Such a line, without its log's prefix. Absent where none is on record. */
  sample?: string;
  /** The file of the program's repository that holds a clue; "TAG:path" for a wording that has gone. */
  source?: string;
}

export interface Program {
  /** As it signs its lines in the journal. */
  name: string;
  /** On GitHub. */
  repository?: string;
  /** The systemd units whose state and log the collector takes. An installer's are in its profile. */
  units?: readonly string[];
  /** How the names start of the pods whose logs the collector takes. */
  pods?: readonly string[];
  /** It may run as a static pod of its own name. The collector takes the logs of all static pods. */
  staticPod?: true;
  wordings: readonly Wording[];
}

export const program = <const Declared extends Program>(declared: Declared): Declared => declared;
