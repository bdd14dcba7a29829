import { canonicalIp } from '@/lib/net/range';
import { isLoopbackHost } from '@/lib/net/scope';
import type { Format } from '@/lib/parse/format';

const ROW = /^\s*(\w[\w.-]{0,252})\s*:\s+ok=\d+\s+changed=\d+\s+unreachable=(\d+)\s+failed=(\d+)/;
const STEP = /^\s*(PLAY RECAP|PLAY \[|TASK \[)/;
/** Roles that only kubespray has, as a task's heading or the timing summary names them. */
const KUBESPRAY_ROLE =
  /^\s*(?:TASK \[)?(?:kubespray[-_]defaults|kubernetes\/(?:preinstall|kubeadm|control-plane|client)|kubernetes-apps\/|container-engine\/|bootstrap[-_]os)[\w/-]* : /;

export const playRecap: Format = {
  name: 'Ansible play recap',
  read(section, found) {
    const rows = found.unread.filter(({ text }) => ROW.test(text));
    if (rows.length === 0) return;
    const kubespray = section.lines.some(({ text }) => KUBESPRAY_ROLE.test(text)) || undefined;
    found.use([...rows, ...found.unread.filter(({ text }) => STEP.test(text) || KUBESPRAY_ROLE.test(text))]);
    for (const line of rows) {
      const [, name = '', unreachable, failed] = ROW.exec(line.text) ?? [];
      if (isLoopbackHost(name) || name === 'bastion') continue;
      const recap = { failed: Number(unreachable) + Number(failed) > 0 };
      found.add('expectedHost', { name, address: canonicalIp(name), roles: [], recap, kubespray }, line);
    }
  },
};
