/** `outage`: the API, or every pod's network, stops until the fix is through. */
export type Harm = 'data-loss' | 'outage';

export const HARMS: Record<Harm, string> = { 'data-loss': 'Loses data', outage: 'Causes an outage' };

export interface FixStep {
  text: string;
  /** Built with `sh`. */
  command?: string;
  /** The host to run it on; absent for wherever kubectl or etcdctl works. */
  on?: string;
  /** What following it costs, even when it works. */
  harm?: Harm;
  /** It saves what a later step destroys. */
  backup?: true;
  /** It is the finding's `settle`, repeated because a later step does harm. */
  settles?: true;
}

export interface Fix {
  steps: FixStep[];
  /** What the fix disrupts or destroys. */
  warning?: string;
  /** How to see that it worked. */
  confirm?: FixStep;
}
