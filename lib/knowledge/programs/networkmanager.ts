import { program } from './program';

export const networkmanager = program({
  name: 'networkmanager',
  repository: 'NetworkManager/NetworkManager',
  wordings: [
    {
      type: 'networkmanager-took-device',
      sense: 'notice',
      clues: ['dhcp4 (', 'device ('],
      pattern:
        /dhcp4 \(([\w.-]{1,32})\): activation|device \(([\w.-]{1,32})\): state change: \S{1,20} -> (?!unmanaged).{0,80}(?:sys-iface-state|managed-type): '(?:managed|full)'/,
      sample:
        "<info>  [1644926861.4431] device (cali4f81c07d2ab): state change: ip-config -> failed (reason 'ip-config-unavailable', sys-iface-state: 'managed')",
    },
  ],
});
