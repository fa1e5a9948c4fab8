id: unnamed-storage-class
severity: warning
summary: A claim names no class where classes have their own caps.
# Raised in linter/quota_lint/checks/storage_classes.py
check: unnamed_storage_class
help: |
  A claim with no `storageClassName` is charged to whichever class is the cluster's default when it is made. Whether
  a per-class cap holds it then depends on the cluster, and can change with no commit.

  Name the class in the claim.
examples:
  - fails: a claim that leaves its class to the cluster
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard:
          fast.storageclass.storage.k8s.io/requests.storage: 100Gi
      ---
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:  # here
        resources: {requests: {storage: 10Gi}}
  - passes: a claim that names it
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard:
          fast.storageclass.storage.k8s.io/requests.storage: 100Gi
      ---
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        storageClassName: fast
        resources: {requests: {storage: 10Gi}}
