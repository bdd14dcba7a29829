// Where @kubernetes/client-node, left to itself, would act otherwise than kubectl or than docs/connecting.md says.
import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import { accessTo } from '@/lib/sources/kubernetes/access';
import { credentialsOf } from '@/lib/sources/kubernetes/credentials';
import { scratchFolder, targetFor } from '@/tests/lab/kubeconfigs';

const PEM = '-----BEGIN CERTIFICATE-----\n';

async function optionsOf(cluster: object, user: object, scratch = scratchFolder()) {
  const access = await accessTo(targetFor({ server: 'https://127.0.0.1:1', ...cluster }, user, scratch));
  return (await credentialsOf(access, 20_000)).options;
}

it.each(['gcp', 'azure', 'exec'])('runs no command of the auth provider %s', async (name) => {
  const scratch = scratchFolder();
  const command = scratch.write('login', '#!/bin/sh\ntouch "$0.ran"\n', 0o700);
  const user = { 'auth-provider': { name, config: { 'cmd-path': command } } };
  await expect(optionsOf({}, user)).rejects.toThrow(`auth provider "${name}"`);
  expect((await optionsOf({}, { ...user, token: 't', exec: { apiVersion: 'v1', command } })).headers).toEqual(
    {
      Authorization: 'Bearer t',
    },
  );
  expect(existsSync(`${command}.ran`)).toBe(false);
});

it('leaves the connection to our own route', async () => {
  expect(await optionsOf({ 'proxy-url': 'http://127.0.0.1:2' }, {})).not.toHaveProperty('agent');
});

it('does not send a "token-file", which kubectl does not know', async () => {
  expect((await optionsOf({}, { 'token-file': scratchFolder().write('token', 't') })).headers).toEqual({});
});

it('takes embedded data before a file, and no password as an empty one', async () => {
  const cluster = { 'certificate-authority': 'gone.crt', 'certificate-authority-data': btoa(PEM) };
  expect(await optionsOf(cluster, { username: 'jane' })).toMatchObject({
    ca: Buffer.from(PEM),
    auth: 'jane:',
  });
});

it.each([
  ['.', /CA certificate .* is a folder/],
  ['config', /CA certificate .*config is not a PEM file/],
])('names what is wrong with the CA file "%s"', async (file, message) => {
  await expect(optionsOf({ 'certificate-authority': file }, {})).rejects.toThrow(message);
});

it('impersonates over plain http, with no credential', async () => {
  const user = { token: 't', username: 'u', as: 'jane', 'as-groups': ['ops'] };
  expect(await optionsOf({ server: 'http://127.0.0.1:1' }, user)).toEqual({
    headers: { 'Impersonate-User': 'jane', 'Impersonate-Group': ['ops'] },
  });
});
