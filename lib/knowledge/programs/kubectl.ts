import { program } from './program';

export const kubectl = program({
  name: 'kubectl',
  repository: 'kubernetes/kubernetes',
  wordings: [
    // These of kubectl's errors do not name the server.
    {
      type: 'api-request-failed',
      sense: 'failure',
      clues: ['Unable to connect to the server: '],
      pattern:
        /^Unable to connect to the server: (?:net\/http: (?:TLS )?|unexpected |context )?(?<how>EOF|handshake timeout|request canceled|deadline exceeded)/,
      sample: 'Unable to connect to the server: EOF',
    },
    // For an aggregated API, the request follows in brackets.
    {
      type: 'api-request-failed',
      sense: 'failure',
      clues: ['Error from server (ServiceUnavailable)'],
      pattern: /^Error from server .{0,60}(?<how>unable to handle) the request$/,
      sample: 'Error from server (ServiceUnavailable): the server is currently unable to handle the request',
    },
    {
      type: 'proxy-refused',
      sense: 'failure',
      clues: ['Unable to connect to the server: '],
      pattern:
        /to the server: (?:proxyconnect tcp|(?:Tunnel or SSL )?Forbidden|Service Unavailable|Bad Gateway|Gateway Time|Proxy Authentication Required)/,
      sample: 'Unable to connect to the server: Forbidden',
    },
    // A row of `kubectl get componentstatuses`, which gives no address for a member that is well.
    {
      type: 'etcd-component-healthy',
      sense: 'recovery',
      clues: ['etcd-0 ', 'etcd-1 ', 'etcd-2 ', 'etcd-3 ', 'etcd-4 '],
      pattern: /^etcd-\d +Healthy/,
      sample: 'etcd-0               Healthy   {"health":"true"}',
    },
  ],
});
