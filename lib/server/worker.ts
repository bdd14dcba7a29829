import { parentPort } from 'node:worker_threads';
import { expose } from 'comlink';
import nodeEndpoint from 'comlink/dist/esm/node-adapter.mjs';
import { Engine } from './engine';

if (!parentPort) throw new Error('This file runs as a worker thread of `plumbline serve`.');
expose(Engine, nodeEndpoint(parentPort));
