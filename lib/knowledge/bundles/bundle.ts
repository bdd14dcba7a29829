/**
 * A path below a bundle's top, without ".gz". It is a regular expression, but "." is a dot, "*" any part of a name,
 * and "**" any path. `{host}`, `{ns}`, `{pod}` and `{container}` stand for a name that the path proves; any other
 * word in braces can be used again in a command or a path. `{unit:kubelet|crio}` also says what fits.
 */
export type Pattern = string;

/** Where a kind of bundle keeps what. A file that no field names is never opened. */
export interface BundleProfile {
  /** As in "the must-gather". */
  title: string;
  /** Any one of these files gives the bundle away, and shows where its top is. */
  marks: Pattern[];
  /** For a bundle that people put other evidence beside: only these are its own. */
  owns?: Pattern[];
  /** Set when all of it is of one host. The first of these that gives a name counts. */
  host?: {
    /** Files that hold only the name. */
    files?: Pattern[];
    /** Logs with the name before each line. */
    journals?: Pattern[];
    /** The end of the path of the bundle's own folder or archive. */
    folder?: Pattern;
  };
  /** The first time in this file is when the bundle was made. */
  timeIn?: Pattern;
  /** Nodes, pods or DaemonSets. The files of one pattern hold all of them, or all of their namespace. */
  lists?: Pattern[];
  /** Other objects, and lists that may leave some out. */
  objects?: Pattern[];
  /** Read if the pod is part of the cluster's own machinery. Of a pod's copies, the first pattern's are read. */
  podLogs?: Pattern[];
  /** The command that each file is the output of. */
  outputs?: Record<Pattern, string>;
  /** The path that each file had on its host. */
  copies?: Record<Pattern, string>;
  /** Read by their shape, as a paste is. Archives go here too. */
  texts?: Pattern[];
}
