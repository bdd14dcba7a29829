import { describe, expect, it } from 'vitest';
import { mask } from '@/lib/evidence/mask';
import { splitTranscript } from '@/lib/parse/transcript/split';
import { evidenceOf, factsIn, isWhole } from '@/tests/support/paste';

const sectionsOf = (text: string, place = {}) =>
  splitTranscript(text, place).map(({ host, commands, path, lines }) => ({
    host,
    command: commands.map(({ program, args }) => [program, ...args].join(' ')).join('; ') || undefined,
    path,
    output: lines
      .map((line) => line.text)
      .join('\n')
      .trim(),
  }));

describe('prompts', () => {
  it.each([
    ['ops@pine:~$ ', 'pine'],
    ['root@pine.example.org:/etc/kubernetes# ', 'pine.example.org'],
    ['[root@pine ~]# ', 'pine'],
    ['[ops@pine manifests]$ sudo -E ', 'pine'],
    ['pi@pine:~ $ ', 'pine'],
    ['core@pine ~ $ ', 'pine'],
    ['ops@pine src % ', 'pine'],
    ['(venv) ops@pine:~/kubespray (main)$ ', 'pine'],
    ['[10:42:07] ops@pine:~$ ', 'pine'],
    ['pine:~ # ', 'pine'],
    ['pine:/var/log# ', 'pine'],
    ['pine# ', 'pine'],
    ['09:15:02 root@pine:~\n# ', 'pine'],
    ['┌──(ops㉿pine)-[~]\n└─$ ', 'pine'],
    ['$ ssh -p 2222 ops@pine sudo ', 'pine'],
    ['$ ssh pine\n$ ', 'pine'],
    ['$ ssh pine\n$ exit\n$ ', undefined],
    ['[root@localhost ~]# ', undefined],
    ['$ ', undefined],
    ['# ', undefined],
    ['% ', undefined],
    ['❯ ', undefined],
    ['➜  infra git:(main) ✗ ', undefined],
    ['PS C:\\Users\\ops> ', undefined],
    ['bash-5.1# ', undefined],
    ['$ LANG=C timeout 5 /usr/sbin/', undefined],
    ['', undefined],
    ['sudo ', undefined],
  ])('reads %j', (prompt, host) => {
    expect(sectionsOf(`${prompt}ip route\nsome output`).at(-1)).toEqual({
      host,
      command: 'ip route',
      output: 'some output',
    });
  });

  it.each([
    '# etcd url location. Point this to the server',
    '# kubelet settings',
    '## kubectl is what I tried',
    'kubectl get nodes shows that the node is fine',
    'ip saddr 10.0.0.1 udp dport 8472 drop',
    'cat got your tongue',
    'roles/ansible : Start resources ------ 3.47s',
    'mail ops@example.org: $5 each',
  ])('takes %j for no command', (line) => {
    expect(sectionsOf(line)).toMatchObject([{ command: undefined }]);
  });

  it('leaves a commented command in a file that is being shown', () => {
    expect(sectionsOf('$ cat /etc/default/kubelet\n# systemctl restart kubelet\nA=b')).toHaveLength(1);
  });

  it.each([
    '/ # ip route',
    '$ kubectl exec web -- ip route',
    'root@4f1c09ab77de:/# ip route',
    '$ sudo ip netns exec cni-1 ip route',
  ])("does not take %j for the host's", (typed) =>
    expect(factsIn(`${typed}\ndefault via 10.1.0.1 dev eth0`, 'route')).toEqual([]),
  );
});

describe('sections', () => {
  it('follows several hosts through fences, indentation and prose', () => {
    const text =
      'On the first:\n\n    ops@oak:~$ hostname -I\n    10.0.0.1\n\n```console\nops@elm:~$ uname -r\n6.1.0\n```\nAny idea?';
    expect(sectionsOf(text).map(({ host, output }) => [host, output])).toEqual([
      [undefined, 'On the first:'],
      ['oak', '10.0.0.1'],
      ['elm', '6.1.0'],
      [undefined, 'Any idea?'],
    ]);
  });

  it('joins a command and its output that were fenced apart', () => {
    expect(sectionsOf('```\nkubectl get nodes\n```\n\n```\nNAME STATUS\n```')).toMatchObject([
      { command: 'kubectl get nodes', output: 'NAME STATUS' },
    ]);
  });

  it.each([
    'cat <<EOF | sudo tee /etc/a.conf',
    "cat > /etc/a.conf <<'EOF'",
    'sudo tee -a /etc/a.conf <<-EOF >/dev/null',
  ])('reads the here-document of %j', (typed) => {
    expect(sectionsOf(`ops@oak:~$ ${typed}\n> one \\\\\n> ip route\n> EOF\nafter`)[0]).toMatchObject({
      host: 'oak',
      path: '/etc/a.conf',
      output: 'one \\\nip route',
    });
  });

  it("unwraps what each host answered in Ansible's output", () => {
    const text = [
      '$ ansible all -m shell -a "cat /etc/machine-id"',
      'oak | CHANGED | rc=0 >>',
      'abc',
      'fatal: [elm]: FAILED! => {"changed": true, "cmd": "x", "stderr": "first \\"line\\"\\nsecond"}',
      'changed: [fir] => {"stdout_lines": [',
      '    "third",',
      'PLAY RECAP ****',
    ].join('\n');
    expect(
      sectionsOf(text)
        .slice(1)
        .map(({ host, path, output }) => [host, path, output]),
    ).toEqual([
      ['oak', '/etc/machine-id', 'abc'],
      ['elm', undefined, 'first "line"\nsecond'],
      ['fir', undefined, 'third'],
      [undefined, undefined, 'PLAY RECAP ****'],
    ]);
  });

  it("gives the folder's host only to what names none", () => {
    expect(sectionsOf('$ date\nx\nops@elm:~$ date\ny', { host: 'oak' }).map(({ host }) => host)).toEqual([
      'oak',
      'elm',
    ]);
  });

  it('reads colours, CRLF and the spaces of web pages as plain text', () => {
    const plain = 'ops@oak:~$ ip route\ndefault via 10.0.0.1 dev eth0\n';
    const dressed =
      '\x1b]0;title\x07\x1b[01;32mops@oak\x1b[00m:\x1b[01;34m~\x1b[00m$\u00a0ip route\r\ndefault via \x1b[35m10.0.0.1\x1b[0m dev eth0\r\n';
    expect(factsIn(plain, 'route')).toHaveLength(1);
    expect(factsIn(dressed, 'route')).toEqual(factsIn(plain, 'route'));
  });

  it.each([
    ['$ ip route\ndefault via 10.0.0.1 dev eth0', true],
    ['$ ip route | grep default\ndefault via 10.0.0.1 dev eth0', false],
    ['$ ip route\n...\ndefault via 10.0.0.1 dev eth0', false],
    ['$ ip route\nbash: ip: command not found', false],
    ['ip route\n\nThen go on to the next step.', false],
  ])('knows whether %j lists everything', (text, whole) => expect(isWhole(text, 'route', '4')).toBe(whole));

  it('says which lines it did not understand, and keeps no arguments of commands that it does not know', () => {
    const [{ parts }] = evidenceOf(
      'ops@oak:~$ mysql -phunter2\nWelcome\nops@oak:~$ ip route\ndefault via 10.0.0.1 dev eth0\n\nWhat now?',
    ).sources;
    expect(parts).toEqual([
      { line: 1, host: 'oak', title: 'mysql', formats: [], unread: [[2, 2]] },
      {
        line: 3,
        host: 'oak',
        title: 'ip route',
        formats: [expect.stringContaining('route')],
        unread: [[6, 6]],
      },
    ]);
  });
});

describe('host reports', () => {
  const report = (host: string, body: string, end = '==== end of plumbline host report ====\n') =>
    `==== plumbline host report 1 host=${host} time=2026-03-10T12:00:00Z ====\n${body}\n${end}`;
  const ROUTES = 'plumbline$ ip route\ndefault via 10.0.0.1 dev eth0';

  it('reads several in one paste, each with its host and time', () => {
    const { observations } = evidenceOf(
      `Here they are:\n${report('oak', ROUTES)}and\n${report('elm', ROUTES)}`,
    );
    const listed = observations.filter(({ facts }) => facts.length > 0);
    expect(listed.map(({ origin, facts }) => [origin.host, origin.time, facts[0].line])).toEqual([
      ['oak', '2026-03-10T12:00:00.000Z', 4],
      ['elm', '2026-03-10T12:00:00.000Z', 9],
    ]);
  });

  it('takes a refused command for unknown, and says so', () => {
    const text = report('oak', `${ROUTES}\nplumbline$ ls /etc/cni/net.d\nplumbline: needs root`);
    expect(isWhole(text, 'file', '/etc/cni/net.d')).toBe(false);
    expect(evidenceOf(text).sources[0]).toMatchObject({
      state: 'partial',
      problems: [{ message: expect.stringContaining('ls /etc/cni/net.d') }],
    });
  });

  it('trusts no listing of one that is cut short', () => {
    const text = report('oak', `${ROUTES}\nplumbline$ ls /etc/cni/net.d`, '');
    expect([isWhole(text, 'route', '4'), isWhole(text, 'file', '/etc/cni/net.d')]).toEqual([false, false]);
    expect(evidenceOf(text).sources[0].problems[0].message).toContain('cut short');
  });

  it('refuses one of a newer format by name', () => {
    expect(evidenceOf(report('oak', ROUTES).replace('report 1', 'report 2')).sources[0]).toMatchObject({
      state: 'failed',
      problems: [{ message: expect.stringContaining('format 2') }],
    });
  });
});

describe('masking', () => {
  it.each([
    'password=s3cret',
    'ETCD_ROOT_PASSWORD="two s3cret words"',
    '"token": "s3cret",',
    '{\\"secret\\":\\"s3cret\\"}',
    'client-key-data: s3cret',
    'kubeadm join --token s3cret --certificate-key s3cret',
    'HTTPS_PROXY=http://me:s3cret@proxy:3128',
    'https_proxy=me:s3cret@proxy:3128',
    'Authorization: Bearer s3cret-s3cret',
    'curl -u me:s3cret https://example.org',
    'K10aaaaaaaaaaaaaaaa::server:s3cret',
    'datastore-endpoint: mysql://me:s3cret@tcp(db:3306)/k3s',
    'eyJhbGciOiJIUzI1NiJ9.eyJs3cretzdWIiOiIx.s3cret',
    '-----BEGIN EC PRIVATE KEY-----\nMHcCs3cretAQEE\ns3cret==\n-----END EC PRIVATE KEY-----',
  ])('takes the secret out of %j, and keeps its lines', (text) => {
    expect(mask(text)).not.toContain('s3cret');
    expect(mask(text).split('\n')).toHaveLength(text.split('\n').length);
  });

  it("keeps a bootstrap token's id, and masks a certificate key", () => {
    expect(mask('--token abc123.0123456789abcdef')).toBe('--token abc123.MASKED');
    expect(mask(`Using certificate key:\n${'5e'.repeat(32)}`)).not.toContain('5e5e');
  });

  it.each([
    '--discovery-token-ca-cert-hash sha256:5a5a02',
    'key-file: /etc/etcd/server.key',
    'for token ID "abc123"',
    'flannel.alpha.coreos.com/public-ip: 10.0.0.1',
  ])('leaves %j as it is', (text) => expect(mask(text)).toBe(text));
});
