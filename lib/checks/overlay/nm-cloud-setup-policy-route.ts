import { machineCheck, type Fault } from '@/lib/checks/machine-check';
import { rebooting } from '@/lib/fixes/hosts';
import { onEach } from '@/lib/fixes/services';
import { routingRulesOn } from '@/lib/topology/host-network';
import type { Machine } from '@/lib/topology/machines';
import { carriesPods } from '@/lib/topology/membership';
import { quoteHost, quoteRule } from '@/lib/topology/quote';
import { namesOf } from '@/lib/util/collections';
import { who } from '@/lib/util/words';

/** It numbers one table for each interface, from 30400. */
const isItsTable = (table = '') => /^304\d\d$/.test(table);

function look(machine: Machine): Fault | undefined {
  const { facts } = machine;
  if (!carriesPods(machine)) return undefined;
  const rules = routingRulesOn(facts);
  const rule = rules.find(({ table }) => isItsTable(table));
  if (rule) {
    // Later versions look in the main table first, for everything but its default route.
    const mainComesFirst = rules.some(({ priority, table }) => table === 'main' && priority < rule.priority);
    return mainComesFirst ? undefined : { quotes: [quoteRule(rule)] };
  }
  const route = facts.on('route').find(({ table }) => isItsTable(table));
  if (!route || facts.whole('routingRule')) return undefined;
  return { quotes: [quoteHost(route.origin, `${route.to} table ${route.table}`, route.table)], likely: true };
}

export const nmCloudSetupPolicyRoute = machineCheck({
  id: 'nm-cloud-setup-policy-route',
  family: 'overlay',
  title: 'nm-cloud-setup routes around the CNI',
  explanation:
    "On RHEL's cloud images, nm-cloud-setup adds a rule that sends everything from the host's own address to a table with only a default route. The CNI's routes are in the main table, so the host's replies to pods leave for the cloud's gateway instead.",
  proof: 'A rule for table 30400 comes before the main table.',
  quietOn: ["Cilium's or a VPN's rules", 'Versions that consult the main table first'],
  remedy: 'Disable the unit and its timer, and remove the rule.',
  breaks: ['cni-agent-ready', 'route'],
  look,
  couldShow: ({ facts }) => facts.on('routingRule').length > 0,
  describe(hosts, topology) {
    const show = { on: hosts[0].name, command: 'ip rule' };
    return {
      title: `nm-cloud-setup's routing rule bypasses the pod routes on ${who(hosts)}`,
      effect:
        "The host's replies to pods go to the cloud's gateway, so pods time out on the API and on anything else that the node serves.",
      settle: { ...show, text: 'See whether rule 30400 is there.' },
      fix: {
        steps: [
          ...onEach(hosts, ({ name: on }) => [
            {
              text: 'Turn the unit and its timer off.',
              on,
              command: 'sudo systemctl disable --now nm-cloud-setup.service nm-cloud-setup.timer',
            },
            {
              text: 'Remove the rule, which outlives the unit.',
              on,
              command: 'sudo ip rule del pref 30400',
            },
          ]),
          ...rebooting(hosts, topology, {
            text: 'Only where NetworkManager puts the rule back, reboot, one host at a time.',
            command: 'sudo reboot',
          }),
        ],
        warning:
          "A reboot stops that node's pods. Secondary addresses that the unit configured must then be set by hand.",
        confirm: { ...show, text: 'Rule 30400 is gone.' },
      },
      links: [
        { nodes: namesOf(hosts), peers: 'all', state: 'unknown', reason: 'replies bypass the pod routes' },
      ],
    };
  },
});
