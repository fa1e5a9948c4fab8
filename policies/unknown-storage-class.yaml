id: unknown-storage-class
severity: warning
summary: A claim or quota key names a class that is probably a typo.
# Raised in linter/quota_lint/checks/storage_classes.py
check: unknown_storage_class
silences: [ineffective-quota-key]
help: |
  A per-class quota key with a misspelt class caps nothing, and a claim with one is never bound. The rule fires for
  a name that is one typo away from a class that the repository defines or the config lists; for a key, also from
  one that the namespace claims. With `storage-classes.allowed` in the config, it fires for any other name.

  Correct the name. If the platform does provide the class, list it under `storage-classes.provided`.
examples:
  - fails: two letters swapped
    manifests: |
      apiVersion: storage.k8s.io/v1
      kind: StorageClass
      metadata: {name: premium}
      provisioner: ebs.csi.aws.com
      ---
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        storageClassName: premuim  # here
        resources: {requests: {storage: 10Gi}}
  - passes: the class as it is defined
    manifests: |
      apiVersion: storage.k8s.io/v1
      kind: StorageClass
      metadata: {name: premium}
      provisioner: ebs.csi.aws.com
      ---
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        storageClassName: premium
        resources: {requests: {storage: 10Gi}}
