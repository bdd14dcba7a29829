import { PLAIN_UNITS, type Installer } from './installer';

/** A cluster that was set up by hand, or whose evidence does not show its installer. */
export const unknown: Installer = {
  id: 'unknown',
  title: 'Kubernetes',
  marks: {},
  units: PLAIN_UNITS,
  paths: {},
  traits: {},
  datastore: { keptBy: 'operator' },
};
