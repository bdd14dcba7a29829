/** What a device's name says of it. */
import { CNIS } from './index';
import type { Backend, CniProfile } from './profile';

const BACKENDS = [...new Set(CNIS.flatMap(({ backends = [] }) => backends))];

const asPattern = (glob: string) => glob.replaceAll('.', '\\.').replaceAll('?', '.').replaceAll('*', '.*');

/** LXC's own bridge is no pod's link. */
export const deviceMatcher = (cnis: CniProfile[]): RegExp =>
  new RegExp(`^(?!lxcbr)(?:${cnis.flatMap(({ devices = [] }) => devices.map(asPattern)).join('|')})$`);

const CNI_DEVICE = deviceMatcher(CNIS);

export const isCniDevice = (name: string): boolean => CNI_DEVICE.test(name);

export const isPodBridge = (name: string): boolean => CNIS.some(({ bridge }) => bridge === name);

export const isPodLink = (name: string): boolean => CNIS.some(({ podLinks }) => podLinks?.test(name));

export const holdsPodRange = (name: string): boolean =>
  isPodBridge(name) || CNIS.some(({ rangeDevices }) => rangeDevices?.includes(name));

export const cnisMarkedBy = (devices: string[]): string[] =>
  CNIS.filter(({ marks }) => devices.some((name) => marks?.test(name))).map(({ id }) => id);

const hasDevice = ({ device, devices }: Backend, name: string) => devices?.test(name) ?? device === name;

/** The backend whose tunnel this device is: of this CNI, or of any. */
export const backendOfDevice = (name: string, cni?: CniProfile): Backend | undefined =>
  (cni ? cni.backends : BACKENDS)?.find((backend) => hasDevice(backend, name));

export const backendOfOvsPort = (name: string): Backend | undefined =>
  BACKENDS.find(({ ovsPort }) => ovsPort === name);

/** Of several with one name, the first, unless the VNI is another's. */
export function backendOf(
  { backends = [] }: CniProfile,
  name?: string,
  vni?: number | null,
): Backend | undefined {
  const named = backends.filter((backend) => backend.name === name);
  return named.find((backend) => backend.vni === vni) ?? named[0];
}

/** A device that is named after its VNI follows it. */
export const deviceOf = (backend: Backend | undefined, vni?: number | null): string | undefined =>
  backend?.device?.replace(/\.\d+$/, (usual) => (vni ? `.${vni}` : usual));

/** Ports that little but a pod network uses. */
export const TUNNEL_PORTS = [
  ...new Set(
    BACKENDS.flatMap(({ name, udpPort }) => (/^(vxlan|geneve|udp)$/.test(name) ? (udpPort ?? []) : [])),
  ),
];
