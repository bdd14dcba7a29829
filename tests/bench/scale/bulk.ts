/** Adds what real objects carry and no check reads, so that a pod is 4.5 KB of JSON. */
import { randomBytes } from 'node:crypto';
import { condition, MONTH_AGO, type KubeObject } from '@/tests/support/objects';

export const randomHex = () => randomBytes(32).toString('hex');

const SIZE = { cpu: '16', memory: '65831928Ki', pods: '110', 'ephemeral-storage': '203070420Ki' };

export function bulkyNode(node: KubeObject): KubeObject {
  const images = Array.from({ length: 12 }, (_, n) => ({
    names: [`lab.invalid/team/image-${n}@sha256:${randomHex()}`, `lab.invalid/team/image-${n}:1.${n}`],
    sizeBytes: 30_000_000 + n,
  }));
  const conditions = [
    condition(
      'MemoryPressure',
      'False',
      'KubeletHasSufficientMemory',
      'kubelet has sufficient memory available',
    ),
    condition('PIDPressure', 'False', 'KubeletHasSufficientPID', 'kubelet has sufficient PID available'),
    ...node.status.conditions,
  ];
  return { ...node, status: { ...node.status, capacity: SIZE, allocatable: SIZE, images, conditions } };
}

export function bulkyPod({ metadata, spec, status, ...type }: KubeObject): KubeObject {
  const probe = { httpGet: { path: '/healthz', port: 8080 }, periodSeconds: 10 };
  const container = {
    ...spec.containers[0],
    env: ['LOG_LEVEL', 'REGION'].map((name) => ({ name, value: 'default' })),
    resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '256Mi' } },
    readinessProbe: probe,
  };
  const conditions = ['PodReadyToStartContainers', 'Initialized', 'Ready', 'ContainersReady', 'PodScheduled'];
  const containerStatus = {
    ...status.containerStatuses[0],
    containerID: `containerd://${randomHex()}`,
    imageID: `${container.image}@sha256:${randomHex()}`,
    state: { running: { startedAt: MONTH_AGO } },
  };
  return {
    ...type,
    metadata: { ...metadata, labels: { app: 'web', 'pod-template-hash': '7c5ddbdf54', ...metadata.labels } },
    spec: { ...spec, containers: [container] },
    status: {
      ...status,
      startTime: MONTH_AGO,
      conditions: conditions.map((type) => ({ type, status: 'True', lastTransitionTime: MONTH_AGO })),
      containerStatuses: [containerStatus],
    },
  };
}
