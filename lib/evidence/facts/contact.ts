export type FailureCode =
  // Nothing answered.
  | 'dns'
  | 'no-route'
  | 'refused'
  | 'timeout'
  | 'reset'
  | 'proxy'
  // Something answered, and TLS failed.
  | 'not-tls'
  | 'wrong-ca'
  | 'name-not-in-certificate'
  | 'server-certificate-expired'
  // The server answered, and said no.
  | 'credential-expired'
  | 'credential-refused'
  | 'forbidden'
  | 'unavailable'
  // Our own side.
  | 'configuration'
  | 'malformed'
  | 'unrecognised'
  | 'too-large'
  | 'other';

export interface Failure {
  code: FailureCode;
  /** A whole sentence that names the cause. */
  message: string;
  /** What to do about it. */
  hint?: string;
  /** With `name-not-in-certificate`: the names and addresses that the certificate does hold. */
  certificateNames?: string[];
}

/** The outcome of contacting the configured API server. */
export interface ApiContactFact {
  /** Without any user name or password. */
  server: string;
  failure?: Failure;
  /** The API server's own verdict on its storage, from /readyz/etcd. */
  etcdReady?: boolean;
}
