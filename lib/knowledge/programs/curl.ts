import { program } from './program';

export const curl = program({
  name: 'curl',
  repository: 'curl/curl',
  wordings: [
    {
      type: 'etcd-client-refused',
      sense: 'failure',
      clues: ['connect to '],
      pattern: /connect to ([\w.-]{1,253})(?: port |:)2379\b.{0,40}(?:refused|Could(?:n't| not) connect)/,
      sample: 'curl: (7) Failed connect to 10.38.0.4:2379; Connection refused',
    },
    {
      type: 'proxy-used',
      sense: 'notice',
      clues: ['> CONNECT '],
      pattern: /> CONNECT ([\w.:[\]-]{1,260}:(?:6443|9345)) HTTP/,
      sample: '> CONNECT 10.130.7.21:6443 HTTP/1.1',
    },
  ],
});
