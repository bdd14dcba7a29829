import { mask } from '@/lib/evidence/mask';

const LONGEST_QUOTE = 300;

/** The first pattern that ssh's, sudo's or the shell's messages match names the cause. */
const CAUSES: [RegExp, string][] = [
  [
    /REMOTE HOST IDENTIFICATION HAS CHANGED/,
    'Its host key differs from the one in known_hosts. Find out why before you replace that entry.',
  ],
  [
    /Host key verification failed/,
    'Its host key is unknown. Log in once with ssh, and check the fingerprint.',
  ],
  [
    /Permission denied \(|Too many authentication failures/,
    'It refused the login. Check the user name, and load the key with ssh-add: no password is asked for.',
  ],
  [
    /Could not resolve hostname/,
    'Its name does not resolve. Check the spelling, or add it to ~/.ssh/config.',
  ],
  [/Connection refused/, 'It refused the connection: sshd is stopped, or the port is wrong.'],
  [
    /No route to host|Network is unreachable/,
    'There is no route to it: it may be off, or a VPN may be down.',
  ],
  [/(Connection|Operation) timed out/, 'It did not answer: it may be off, or a firewall may drop the port.'],
  [
    /sudo.*(password is required|authentication is required)/,
    'sudo wants a password. Allow this user NOPASSWD, log in as root, or leave out --sudo.',
  ],
  [/not in the sudoers file|is not allowed to|may not run sudo/, 'This user may not run sh with sudo.'],
  [/must have a tty/, 'sudo wants a terminal. Turn off requiretty for this user, or log in as root.'],
  [/sudo: (command )?not found|command not found: sudo/, 'It has no sudo. Log in as root, without --sudo.'],
];

/** Why a login gave no whole report, from all that it printed instead. */
export function whyNoReport(messages: string): string {
  const known = CAUSES.find(([pattern]) => pattern.test(messages));
  if (known) return known[1];
  const last = messages.trim().split('\n').at(-1)?.trim();
  return last
    ? `It gave no whole report. The last message was: ${mask(last).slice(0, LONGEST_QUOTE)}`
    : 'It gave no whole report, and no message.';
}
