/** Words in a host's name that give away one which was never meant to be a node. */
export const HELPER_WORDS = 'etcd|lb|haproxy|balancer|loadbalancer|proxy|bastion|jump|nfs|registry';

const HELPER = new RegExp(`(?<![a-z])(?:${HELPER_WORDS})(?![a-z])`, 'i');

export const namesHelperHost = (name: string): boolean => HELPER.test(name);
