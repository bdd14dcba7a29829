export const DEFAULT_IMAGE = 'docker.io/nicolaka/netshoot:v0.14';
export const DEFAULT_NAMESPACE = 'plumbline-agent';

/** The seconds between an agent's reports. */
export const INTERVAL = { least: 5, usual: 30, most: 3600 };

/** A round may itself take this long. */
const ROUND_SECONDS = 10;

/** How long an agent's report counts: until it has missed three more. */
export const lifetimeSeconds = (intervalSeconds: number): number => 3 * intervalSeconds + ROUND_SECONDS;

export interface AgentSettings {
  /** The dashboard's origin, as the nodes reach it. */
  server: string;
  cluster: string;
  token: string;
  image: string;
  interval: number;
  namespace: string;
  /** PEM, for a server whose CA the image does not trust. */
  ca?: string;
}
