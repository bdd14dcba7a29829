/** The rules of docs/checks.md for a fix. Harm is known here by a step's own words, whatever its marks say. */
import type { Finding } from '@/lib/checks/finding';
import type { FixStep } from '@/lib/knowledge/fix';
import type { Report } from '@/lib/report/report';

const HARMFUL_COMMANDS = [
  /kubeadm reset|reset\.yml|remove-node\.yml|uninstall|killall|snap remove|talosctl .*reset|k0s reset/,
  // flannel writes subnet.env at each start, and kubelet.conf here is the operator's own copy.
  /(?<![\w-])rm (?!\/run\/flannel\/subnet\.env|kubelet\.conf\b)(?<!network rm )|\s-delete\b|\b(?:mkfs|shred|truncate|wipefs)\b/,
  /--cluster-reset|--force-new-cluster(?!\/d)|member remove|etcdctl.* del /,
  /kubectl.* delete (?:.* --all\b|pods? -A(?! --field-selector spec\.nodeName=)|daemonset|namespace|crd|pvc?\b)/,
  /tables\S* (?:-t \w+ )?(?:-F|--flush)|nft flush|ufw (?:--force )?reset|ipvsadm (?:-C|--clear)/,
];

const HARMFUL_ADVICE =
  /kubeadm reset|reset\.yml|(?<!not )\breset (?:it|this|the cluster)|\buninstall\b|(?:delete|recreate) (?:every|all) (?:Node|pod)|install (?:it )?again|create it again|reboot each node/i;

/** Harmless only where the cluster can spare the host. */
const STOPS_HOST = /\b(?:reboot|poweroff|shutdown)\b/;
const ADVISES_REBOOT = /(?:^|and |: |, )reboot\b/i;

const INSTALLERS_OF_COMMANDS: [RegExp, string[]][] = [
  [/(?<![\w/.-])kubeadm (?!version)/, ['kubeadm', 'kubespray']],
  [/ansible-playbook/, ['kubespray']],
  [/sudo k3s |systemctl \w+ k3s/, ['k3s']],
  [/sudo rke2 |systemctl \w+ rke2/, ['rke2']],
];

const READS_ONLY =
  /^(?:sudo )?(?:cat|iostat|pidstat|date|df|du|env|grep|ls|pgrep|ps|ss|uname|timedatectl$|tracepath|ping|nc|curl|getent|lsmod|head|tail|wc|sort|echo|journalctl -u|openssl x509|\S+ (?:--)?version|ip6?tables\S*-save|ip6?tables\S* (?:-t \w+ )?-[SLnv]+|nft list|ufw status|firewall-cmd --list|(?:ip|bridge) (?!.*\b(?:set|add|del|delete|flush|replace)\b)|systemctl (?:is-\w+|status|cat)|(?:kubectl|calicoctl) (?:-n \S+ )?(?:get|describe|logs)|kubeadm (?:token list|(?:alpha )?certs check-expiration)|(?:crictl|docker) (?:ps|info)|crio config)/;

const withoutQuoted = (command: string) => command.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs, 'Q');

/** Whether a command that changes something runs though the one before it failed, or the reverse. */
function isUnchained(command: string): boolean {
  const bare = withoutQuoted(command)
    .replace(/\b(?:for|while|until) .*?\bdone\b|\bif .*?\bfi\b/gs, 'BLOCK')
    .replace(/(&&|\|)\n/g, '$1 ');
  const parts = bare.split(/[;\n]/);
  return parts.length > 1 && !bare.split(/[;\n|]|&&/).every((part) => READS_ONLY.test(part.trim()));
}

function isHarmful({ text, command = '', on }: FixStep, earlier: FixStep[], report: Report): boolean {
  const masters = report.nodes.filter(({ roles }) => roles.includes('control-plane')).map(({ name }) => name);
  const deletedNode = /kubectl delete node (\S+)/.exec(command)?.[1] ?? '';
  const isDrained = earlier.some((step) => step.command?.includes('kubectl drain'));
  const rebootsHost = STOPS_HOST.test(withoutQuoted(command)) || ADVISES_REBOOT.test(text);
  return (
    HARMFUL_COMMANDS.some((pattern) => pattern.test(command)) ||
    HARMFUL_ADVICE.test(text) ||
    (/delete pods -A/.test(command) && !isDrained) ||
    (masters.includes(deletedNode) && /k3s|rke2/.test(report.cluster.installer ?? '')) ||
    (rebootsHost && masters.length === 1 && masters[0] === on)
  );
}

/** An installer's command is a guess unless the cluster, the finding or its evidence is known to be of it. */
function guessedInstaller(command: string, finding: Finding, { cluster }: Report): string | undefined {
  const shown = JSON.stringify([finding.check, finding.title, finding.evidence]);
  const isShown = (name: string) => name === cluster.installer || shown.toLowerCase().includes(name);
  return INSTALLERS_OF_COMMANDS.find(
    ([pattern, names]) => pattern.test(command) && !names.some(isShown),
  )?.[1][0];
}

export function breachesOf(finding: Finding, report: Report): string[] {
  const { settle, fix } = finding;
  const ofSteps = fix.steps.flatMap((step, index) => {
    const earlier = fix.steps.slice(0, index);
    const isSettled = !settle || earlier.some(({ text }) => text.startsWith(settle.text));
    return [
      !step.harm && isHarmful(step, earlier, report) && 'does harm, and is not marked',
      step.harm && !earlier.some(({ backup }) => backup) && 'does harm before any backup',
      step.harm && !isSettled && 'does harm before the finding is settled',
    ].flatMap((breach) => (breach ? `${breach}: ${step.command ?? step.text}` : []));
  });
  const ofChecking = [settle, fix.confirm].flatMap((step) =>
    step && isHarmful({ ...step, text: '' }, [], report) ? `does harm to find out: ${step.command}` : [],
  );
  const ofCommands = [settle, ...fix.steps, fix.confirm].flatMap((step) => {
    const command = step?.command ?? '';
    const guess = guessedInstaller(command, finding, report);
    return [isUnchained(command) && 'is not chained with &&', guess && `guesses at ${guess}`].flatMap(
      (breach) => (breach ? `${breach}: ${command}` : []),
    );
  });
  return [...ofSteps, ...ofChecking, ...ofCommands].map((breach) => `${finding.check} ${breach}`);
}

/** Every report that a test's helper makes passes through here. */
export function withSafeFixes(report: Report): Report {
  const breaches = report.findings.flatMap((finding) => breachesOf(finding, report));
  if (breaches.length > 0) throw new Error(`A fix is not safe to follow:\n${breaches.join('\n')}`);
  return report;
}
