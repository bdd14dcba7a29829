/** Commands whose output a check of etcd can need. */
export const ALARM_LIST = 'etcdctl alarm list';
export const MEMBER_LIST = 'etcdctl member list -w table';
export const ENDPOINT_STATUS = 'etcdctl endpoint status --cluster -w table';
export const ETCD_LOG =
  "sudo sh -c 'journalctl -u etcd -n 200 && tail -n 200 /var/log/pods/kube-system_etcd-*/etcd/*.log'";
export const ETCD_COMMAND_LINE = 'ps -ww -o args= -C etcd';
