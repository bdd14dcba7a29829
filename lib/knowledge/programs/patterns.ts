/** Pieces of the patterns of several programs. */

/** Each layer that passes an error on escapes its quotes again. */
export const QUOTE = String.raw`\\{0,15}["'“”]?`;
export const IP = String.raw`(?:\d{1,3}(?:\.\d{1,3}){3}|[\da-f]{1,4}(?::[\da-f]{0,4}){2,7})`;
export const CIDR = String.raw`${IP}/\d{1,3}`;
export const NAME = String.raw`[A-Za-z\d](?:[\w.-]{0,251}[A-Za-z\d])?`;
export const pattern = (parts: TemplateStringsArray, ...values: string[]) =>
  new RegExp(String.raw(parts, ...values));
/** API servers and their balancers listen on 6443, 8443, 16443 and so on. metrics-server has 4443, NodePorts 3xxxx. */
export const API_PORT = String.raw`(?:[5-9]|[12]\d)443`;
export const ADDRESS = String.raw`(?:[\w.-]{1,253}|\[[\da-fA-F:]{2,45}\]):\d{1,5}`;
/** A member's or a cluster's. */
export const ID = String.raw`[\da-f]{10,16}`;
/** containerd keeps its own state in the same kind of file. */
export const BOLT_DAMAGE = [
  'freepages: failed to get all reachable pages',
  'invalid freelist page',
  'invalid page type',
  'but self identifies as',
  'panic: page ',
];
export const VERSION = String.raw`v?\d+\.\d+(?:\.\d+)?`;
export const ANY_NAME = String.raw`[\w.-]{1,253}`;
export const OWN_NODE = String.raw`([a-z\d][a-z\d.-]{0,252})`;
export const SOCKET_IP = String.raw`\[?[\da-f.:]{3,45}?\]?`;
export const isApiPort = (port: number | undefined): boolean => new RegExp(`^${API_PORT}$`).test(`${port}`);

/** A quotation mark, behind the backslashes of any number of nested messages. */
const MARK = String.raw`\\{0,3}["']`;

/** A pattern in which a plain `"` stands for any such mark. */
export const quoted = (pattern: string): RegExp => new RegExp(pattern.replaceAll('"', MARK));
