import type { Format } from '@/lib/parse/format';

/** Commands that change what a host's firewall lets through, at once. */
const CHANGES = [
  /^ip6?tables(?:-nft|-legacy)? (?:\S+ )*?(?:-[AID] .*|-P \S+ ACCEPT|-F|--flush|--policy \S+ ACCEPT)/,
  /^nft (?:add|insert|delete|flush|-f) /,
  /^ufw (?:route |insert \d+ |--force )?(?:allow|disable|delete|reset|reload|default allow)/,
  /^firewall-cmd (?!.*--permanent).*--(?:add-|change-|set-default|(?:complete-)?reload)/,
  /^systemctl (?:stop|disable --now|mask --now) (?:firewalld|ufw|iptables|nftables)/,
];
const ADDS_A_DROP = /-[AI] .*-j (?:DROP|REJECT|LOG)|^nft (?:add|insert) .*(?:drop|reject)/;

export const firewallChanges: Format = {
  name: 'firewall change',
  read(section, found) {
    if (section.promptless) return;
    for (const { program, args } of section.commands) {
      const typed = [program, ...args].join(' ').slice(0, 400);
      if (CHANGES.some((change) => change.test(typed)) && !ADDS_A_DROP.test(typed))
        found.add('firewallChange', { program });
    }
  },
};
