import { relay } from './relay';

// The end of a relay that runs on the lab's switch: SOCKET PORT.
const [path, port] = process.argv.slice(2);
await relay({ path }, { host: '127.0.0.1', port: Number(port) });
console.log('listening');
