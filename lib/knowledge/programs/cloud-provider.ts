import { program } from './program';

/** A cloud's provider, inside the kubelet or as a controller of its own. */
export const cloudProvider = program({
  name: 'cloud-provider',
  wordings: [
    {
      type: 'cloud-metadata-failed',
      sense: 'failure',
      clues: ['169.254.169.254', 'metadata.google.internal'],
      pattern:
        /(169\.254\.169\.254|metadata\.google\.internal)(?=(?:.*?(?<openstack>openstack))?).{0,300}(?:i\/o timeout|timed out|deadline exceeded|Timeout exceeded|no route to host|connection refused|network is unreachable|no such host)/,
      sample:
        'failed to run Kubelet: could not init cloud provider "openstack": error fetching http://169.254.169.254/openstack/2012-08-10/meta_data.json: Get http://169.254.169.254/openstack/2012-08-10/meta_data.json: dial tcp 169.254.169.254:80: i/o timeout',
    },
    // cloud-init and other programs ask that address too, and carry on without it.
    {
      type: 'cloud-provider-asked-metadata',
      sense: 'notice',
      clues: ['169.254.169.254', 'metadata.google.internal'],
      pattern:
        /^(?!.*(?:url_helper|util\.py|DataSource)).*?(?:cloud.?provider|meta_data\.json|instance|Get \S{0,12}\/\/[\d.]{15}\/latest\/meta-data)/i,
      sample: 'Attempting to fetch metadata from http://169.254.169.254/openstack/2012-08-10/meta_data.json',
    },
    { type: 'cloud-controller-exited', sense: 'failure', clues: ['Cloud provider could not be initialized'] },
    {
      type: 'config-drive-missing',
      sense: 'failure',
      clues: ['nable to run blkid', 'by-label/config-2: no such file'],
      sample: 'Unable to run blkid: exit status 2',
    },
  ],
});
