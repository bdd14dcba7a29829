# ---- Certificates

# A .pem file may hold the private key too.
first_certificate() { sed -n '/^-----BEGIN CERTIFICATE/,/^-----END CERTIFICATE/{p;/^-----END/q;}'; }
# OpenSSL 1.0 has no -ext.
dates_and_names() {
  sed -n 's/^ *Not Before: /notBefore=/p; s/^ *Not After : /notAfter=/p; /Subject Alternative Name/{s/^ *//p;n;s/^ */    /p;}'
}

certificates() {
  for file in /etc/kubernetes/pki/*.crt /etc/kubernetes/pki/etcd/*.crt /var/lib/kubelet/pki/kubelet-client-current.pem \
    /etc/ssl/etcd/ssl/ca.pem "/etc/ssl/etcd/ssl/member-$HOST.pem" /var/lib/rancher/*/agent/client-kubelet.crt \
    /var/lib/rancher/*/server/tls/serving-kube-apiserver.crt /var/lib/rancher/*/server/tls/etcd/*server*.crt; do
    may_exist "$file" || continue
    if has openssl; then
      as "openssl x509 -in $file -noout -dates -ext subjectAltName" through dates_and_names openssl x509 -in "$file" -noout -text
    else files first_certificate "$file"; fi
  done
}
