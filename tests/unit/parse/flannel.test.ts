import { describe, expect, test } from 'vitest';
import { parseFlannelConfig } from '@/lib/parse/flannel-config';
import { leaseSubnets, parseFlannelLease } from '@/lib/parse/flannel-lease';

describe("flannel's config", () => {
  test('has keys in any case, and may start with a byte order mark', () => {
    const text =
      '\uFEFF{\r\n"NETWORK":"10.244.1.0/16","subnetlen":26,"backend":{"type":"VXLAN","vni":7,"Port":4789}}';
    expect(parseFlannelConfig(text)).toEqual({
      networks: ['10.244.0.0/16'],
      subnetLength: 26,
      backend: 'vxlan',
      vni: 7,
      port: 4789,
    });
  });

  test("takes flanneld's defaults for what is missing, null or zero", () => {
    const text = '{"Network":"10.5.0.0/16","SubnetLen":0,"IPv6Network":null,"Backend":null}';
    expect(parseFlannelConfig(text)).toEqual({ networks: ['10.5.0.0/16'], backend: 'udp' });
  });

  test.each([
    [{}, ['10.5.0.0/16']],
    [{ EnableIPv6: true }, ['10.5.0.0/16', 'fd00::/56']],
    [{ EnableIPv6: true, EnableIPv4: false }, ['fd00::/56']],
  ])('counts only enabled families: %o', (toggles, networks) => {
    const text = JSON.stringify({ Network: '10.5.0.0/16', IPv6Network: 'FD00:0::/56', ...toggles });
    expect(parseFlannelConfig(text).networks).toEqual(networks);
  });

  test.each([
    ['', /not valid JSON/],
    ['[]', /must be a JSON object/],
    ['{}', /no Network/],
    ['{"Network":"10.5.0.0"}', /Network must be an IPv4 range/],
    ['{"Network":"fd00::/56"}', /Network must be an IPv4 range/],
    ['{"Network":"10.5.0.0/16","SubnetLen":"24"}', /SubnetLen .* without quotes/],
    ['{"Network":"10.5.0.0/16","EnableIPv6":true}', /no IPv6Network/],
    ['{"Network":"10.5.0.0/16","Backend":{}}', /Backend\.Type/],
  ])('names what is wrong with %j', (text, message) => {
    expect(() => parseFlannelConfig(text)).toThrow(message);
  });
});

describe("flannel's lease", () => {
  test('names a subnet of each family in its key', () => {
    expect(leaseSubnets('10.5.52.0-24&fd00:0:0:34::-64')).toEqual(['10.5.52.0/24', 'fd00:0:0:34::/64']);
  });

  test.each(['null', '"from an extension"'])('may have %s as its backend data', (data) => {
    const value = `{"PublicIP":"10.0.0.1","PublicIPv6":null,"BackendType":"host-gw","BackendData":${data}}`;
    expect(parseFlannelLease(value)).toEqual({ publicIp: '10.0.0.1', backend: 'host-gw' });
  });

  test('has no IPv4 address on an IPv6-only host', () => {
    expect(parseFlannelLease('{"PublicIP":"0.0.0.0","PublicIPv6":"fd00::1"}')).toEqual({
      publicIpv6: 'fd00::1',
    });
  });

  test('is refused with a MAC that is not one', () => {
    expect(() => parseFlannelLease('{"PublicIP":"10.0.0.1","BackendData":{"VtepMAC":"x"}}')).toThrow(
      /VtepMAC/,
    );
  });
});
