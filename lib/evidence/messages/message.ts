/** One wording of something that a program says. A line gives one event for each type that it matches. */
export interface Message {
  type: string;
  /** Text of which every such line holds one. Few lines do, so the patterns run on few. */
  clues: readonly string[];
  /** Its first group that matches is the event's subject, and its named groups are the event's values. */
  pattern?: RegExp;
  /** For a wording that several programs share. */
  program?: string;
}
