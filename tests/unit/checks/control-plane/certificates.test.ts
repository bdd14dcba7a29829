import { describe, expect, it } from 'vitest';
import { commandsOf, outcomeOf } from '@/tests/support/diagnose';
import { diagnosePaste, factsIn } from '@/tests/support/paste';
import { hostReport, kubeletLog, manifests, nodes, raises, THREE_MASTERS, typed } from './pastes';

const OUT_OF_DATE = 'x509: certificate has expired or is not yet valid';
const EXPIRED = `${OUT_OF_DATE}: current time 2025-06-02T10:00:00+08:00 is after 2025-06-01T09:00:00Z`;
const kubectl = (error: string, host = 'laptop') =>
  typed(host, 'kubectl get nodes -o wide', `Unable to connect to the server: ${error}`);
const listing = (left: string) =>
  typed(
    'oak',
    'kubeadm certs check-expiration',
    `apiserver-kubelet-client  Jun 01, 2025 09:00 UTC  ${left}  ca  no`,
  );
const dates = (file: string, end: string) =>
  typed(
    'oak',
    `openssl x509 -in ${file} -noout -dates`,
    'notBefore=Mar  1 09:00:00 2025 GMT',
    `notAfter=${end} 09:00:00 2026 GMT`,
  );
const API_CERT = '/etc/kubernetes/pki/apiserver.crt';

describe("Go's certificate errors", () => {
  it.each([
    [
      `Get "https://[fd00::1]:6443/api": ${EXPIRED}`,
      'x509-expired',
      { endpoint: '[fd00::1]:6443', notAfter: '2025-06-01T09:00:00Z' },
    ],
    [EXPIRED.replace('after', 'before'), 'x509-not-yet-valid', { clock: '2025-06-02T10:00:00+08:00' }],
    [
      `failed to connect to {https://127.0.0.1:2379 0 <nil>}. ${OUT_OF_DATE}`,
      'x509-time-invalid',
      { endpoint: '127.0.0.1:2379' },
    ],
    [
      'x509: certificate is valid for a, b, not c.example.',
      'x509-name-missing',
      { names: 'a, b', wanted: 'c.example' },
    ],
    [
      "x509: cannot validate certificate for 10.5.0.1 because it doesn't",
      'x509-name-missing',
      { wanted: '10.5.0.1' },
    ],
  ])('%s', (line, type, values) => {
    expect(factsIn(line, 'event')).toMatchObject([{ type, values }]);
  });
});

describe('control-plane-certs-expired', () => {
  const ON_OAK = 'error control-plane-certs-expired oak';
  const loop = typed(
    'oak',
    'for f in /etc/kubernetes/pki/*.crt; do echo $f; openssl x509 -noout -enddate -in $f; done',
    API_CERT,
    'notAfter=Jun  1 09:00:00 2025 GMT',
    '/etc/kubernetes/pki/ca.crt',
    'notAfter=Jun  1 09:00:00 2034 GMT',
  );
  const served = (port: number) =>
    typed(
      'laptop',
      `openssl s_client -connect oak:${port}`,
      'verify error:num=10:certificate has expired',
      'notAfter=Jun  1 09:00:00 2025 GMT',
    );
  raises([
    ["kubeadm's listing", listing('<invalid>'), ON_OAK],
    ['a listing with 12 days left', listing('12d'), 'warning control-plane-certs-expired oak'],
    ['a report', hostReport('oak', dates(API_CERT, 'Mar  1')), ON_OAK],
    [
      'a report with 20 days left',
      hostReport('oak', dates(API_CERT, 'Mar 30')),
      'warning control-plane-certs-expired oak',
    ],
    ['a loop over files, and the date', loop + typed('oak', 'date', 'Mon Jun  2 10:00:00 UTC 2025'), ON_OAK],
    ["a loop over files, dated by kubectl's error", kubectl(EXPIRED) + loop, ON_OAK],
    ['what the server presents', manifests('oak') + served(6443), ON_OAK],
    [
      'what it presents on loopback',
      served(6443).replace('oak', 'localhost').replace('laptop', 'oak'),
      ON_OAK,
    ],
    ["kubectl's error alone", kubectl(EXPIRED), 'error control-plane-certs-expired'],
    [
      "a worker's log",
      kubeletLog('elm', `Get "https://oak:6443/api": ${EXPIRED}`) + manifests('oak'),
      ON_OAK,
    ],
    [
      'files renewed, and the server not restarted',
      listing('364d') + kubectl(EXPIRED, 'oak') + manifests('oak'),
      ON_OAK,
    ],
    ['quiet: a long life', listing('31d')],
    ['quiet: a listing after the renewal', listing('<invalid>') + listing('364d')],
    ['quiet: an answer after the error', kubectl(EXPIRED) + THREE_MASTERS],
    ['quiet: an old wording beside valid files', kubectl(OUT_OF_DATE) + listing('200d')],
    ['quiet: a registry', kubeletLog('oak', `Head "https://registry.example:5000/v2/": ${EXPIRED}`)],
    ['quiet: another server', served(443)],
    ['quiet: a backup', hostReport('oak', dates(`${API_CERT}.old`, 'Mar  1'))],
  ]);

  it('is only likely from the old wording, and leaves "is before" to the clock', () => {
    expect(diagnosePaste(kubectl(OUT_OF_DATE)).findings).toMatchObject([
      { check: 'control-plane-certs-expired', certainty: 'likely' },
    ]);
    const early = diagnosePaste(kubectl(EXPIRED.replace('after 2025', 'before 2026')));
    expect(outcomeOf(early, 'control-plane-certs-expired')).toBe('needs-evidence');
  });

  it('cannot judge dates without a clock', () => {
    expect(outcomeOf(diagnosePaste(dates(API_CERT, 'Mar  1')), 'control-plane-certs-expired')).toBe(
      'needs-evidence',
    );
  });

  it.each([
    ['v1.29.4', 'kubeadm certs renew all'],
    ['v1.18.2', 'kubeadm alpha certs renew all'],
    ['v1.29.4+k3s1', 'systemctl restart k3s'],
  ])('renews on %s with %s', (version, command) => {
    const report = diagnosePaste(
      nodes('oak control-plane 10.5.0.12').replace('v1.29.4', version) + listing('3d'),
    );
    expect(commandsOf(report, 'control-plane-certs-expired')).toContain(command);
  });

  it("copies the certificates first, and leaves the operator's kubeconfig alone", () =>
    expect(commandsOf(diagnosePaste(listing('3d')), 'control-plane-certs-expired')).toMatch(
      /^sudo cp -a \/etc\/kubernetes(?![^]*\.kube\/config)[^]*renew all/,
    ));

  it('asks for the installer rather than guess it', () => {
    const commands = commandsOf(diagnosePaste(kubectl(EXPIRED)), 'control-plane-certs-expired');
    expect(commands).toContain('kubeadm-flags.env');
    expect(commands).not.toContain('renew all');
  });
});

describe('apiserver-cert-missing-san', () => {
  const MISSING = 'x509: certificate is valid for 10.96.0.1, 10.5.0.12, not 203.0.113.9';
  const names = (more: string) =>
    typed(
      'oak',
      `openssl x509 -in ${API_CERT} -noout -ext subjectAltName`,
      `DNS:oak, DNS:kubernetes, IP Address:10.96.0.1${more}`,
    );
  raises([
    ["kubectl's error alone", kubectl(MISSING), 'error apiserver-cert-missing-san'],
    [
      'the master that the certificate names',
      THREE_MASTERS + kubectl(MISSING),
      'error apiserver-cert-missing-san oak',
    ],
    ['the master whose file lacks it', kubectl(MISSING) + names(''), 'error apiserver-cert-missing-san oak'],
    [
      "a DNS name in a kubelet's log",
      manifests('oak') +
        kubeletLog(
          'elm',
          'Get "https://api.example:8443/api": x509: certificate is valid for oak, kubernetes, not api.example',
        ),
      'error apiserver-cert-missing-san oak',
    ],
    ['quiet: issued again', kubectl(MISSING) + names(', IP Address:203.0.113.9')],
    ['quiet: the same command works later', kubectl(MISSING) + THREE_MASTERS],
    [
      "quiet: a kubelet's certificate",
      `Get "https://10.5.0.21:10250/metrics": x509: cannot validate certificate for 10.5.0.21 because it doesn't contain any IP SANs`,
    ],
    [
      'quiet: a registry',
      kubeletLog(
        'elm',
        'Get "https://hub.example/v2/": x509: certificate is valid for ingress.local, not hub.example',
      ),
    ],
  ]);
});
