#!/usr/bin/env bash
# Installs and upgrades the chart on a real API server that enforces the restricted profile. There
# is no node, so the pods stay Pending, and a replica runs here on the chart's config.
source "$(dirname "$0")/common.sh"
isolate
cd "$scratch"
export KUBECONFIG=$scratch/kubeconfig
chart=$root/deploy/helm/rankmask

start_cluster() {
  local token
  token=$(openssl rand -hex 16)
  openssl genrsa -out accounts.key 2048
  echo "$token,admin,1,system:masters" >users.csv
  etcd --data-dir etcd --initial-cluster default=http://localhost:2380 &>etcd.log &
  kube-apiserver --etcd-servers=http://127.0.0.1:2379 --bind-address=127.0.0.1 \
    --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --cert-dir=certs \
    --service-account-{key,signing-key}-file=accounts.key --token-auth-file=users.csv \
    --service-account-issuer=https://127.0.0.1:6443 --service-cluster-ip-range=10.96.0.0/24 \
    --authorization-mode=RBAC &>apiserver.log &
  wait_for test -s certs/apiserver.crt
  kubectl config set-cluster test --server=https://127.0.0.1:6443 \
    --certificate-authority=certs/apiserver.crt
  kubectl config set-credentials admin --token="$token"
  kubectl config set-context test --cluster=test --user=admin --namespace=video
  kubectl config use-context test
  wait_for kubectl get --raw /readyz
  kube-controller-manager --kubeconfig="$KUBECONFIG" --secure-port=0 --leader-elect=false \
    --controllers=statefulset,serviceaccount &>controllers.log &
  kubectl create namespace video
  kubectl label namespace video pod-security.kubernetes.io/enforce=restricted
}

# What the pods' config volume would hold.
project_volume() {
  mkdir -p volume
  kubectl get configmap rankmask -o jsonpath='{.data.rankmask\.yaml}' >volume/next
  for key in rankmask-tokens/{read,admin}-token cameras/gate-password; do
    kubectl get secret "${key%/*}" -o jsonpath="{.data.${key#*/}}" | base64 -d >"volume/${key#*/}"
  done
  mv volume/{next,rankmask.yaml}
}

start_cluster >/dev/null
kubectl create secret generic cameras --from-literal=gate-password='p@ss #1'
cat >values.yaml <<END
replicas: 3
secrets: [cameras]
defaults: {password: {file: gate-password}, solver: {ignore: [[[0, 0], [0.3, 0], [0.3, 0.1]]]}}
cameras:
$(seq -f '  cam%g: "demo://?width=64&height=48&fps=2"' 0 29)
END
helm lint --strict -f values.yaml "$chart"
helm install rankmask "$chart" -f values.yaml
wait_for kubectl get pod/rankmask-{0,1,2} pvc/state-rankmask-2

project_volume
RANKMASK_REPLICA=rankmask-0 "$build_dir/rankmask" serve --config volume/rankmask.yaml \
  --state-dir none &>replica.log &
wait_for "$build_dir/rankmask" health

template() { kubectl get statefulset rankmask -o jsonpath='{.spec.template}'; }
before=$(template && cat volume/*-token)
helm upgrade rankmask "$chart" -f values.yaml --set replicas=4 >/dev/null
wait_for kubectl get pod/rankmask-3
project_volume
[[ $(template && cat volume/*-token) == "$before" ]] || fail "scaling changed the pods or the tokens"
wait_for grep ': removed' replica.log
moved=$(sed -nE 's/.*camera (.*): removed/\1/p;T;q' replica.log)
expect rankmask-3.rankmask-replicas.video.svc.cluster.local:50051 \
  "$build_dir/rankmask" watch "$moved" --token-file volume/read-token

expect 'kind: ServiceMonitor' helm template "$chart" --set serviceMonitor.enabled=true
expect replicaCount helm template "$chart" --set replicaCount=2
