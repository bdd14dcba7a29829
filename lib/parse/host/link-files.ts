import type { Format } from '@/lib/parse/format';
import { macOf } from './addresses';
import { integerOf } from './lines';
import { oneLineFilesIn } from './shown-files';

const PATH = /^\/sys\/class\/net\/([\w.-]{1,32})\/(?:mtu|address)$/;

export const linkFiles: Format = {
  name: '/sys/class/net',
  read(section, found) {
    for (const { path, line } of oneLineFilesIn(section, found)) {
      const name = PATH.exec(path)?.[1];
      const [mtu, mac] = [integerOf(line.text.trim()), macOf(line.text.trim())];
      if (name && (mtu ?? mac)) found.add('link', { name, mtu, mac }, line);
    }
  },
};
