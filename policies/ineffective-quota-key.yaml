id: ineffective-quota-key
severity: warning
summary: A quota key is accepted but never enforced.
# Raised in linter/quota_lint/quotas/kubernetes/quota.py
# Raised in linter/quota_lint/quotas/osc/requests.py
check: verdicts
help: |
  The API server accepts any key with a `/` in it, and ignores those that it does not know. `nvidia.com/gpu` and
  `limits.nvidia.com/gpu` cap nothing; only `requests.nvidia.com/gpu` does. `count/deployments` needs its group, as
  in `count/deployments.apps`. A key for claims or Secrets does nothing under a pod scope.

  A key that stands beside its working twin is not reported. A quota with no caps at all is.
examples:
  - fails: a GPU key without its prefix
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard:
          nvidia.com/gpu: 4  # here
  - passes: the key that is enforced
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard:
          requests.nvidia.com/gpu: 4
