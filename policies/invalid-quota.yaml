id: invalid-quota
severity: error
summary: A quota or LimitRange is itself refused.
# Raised in linter/quota_lint/quotas/kubernetes/refusals.py
# Raised in linter/quota_lint/quotas/osc/requests.py
check: verdicts
help: |
  The API server refuses a ResourceQuota with an unknown plain key (`request.cpu`), a fractional count, opposite
  scopes, or a key that its scope cannot cap. It refuses a LimitRange that repeats a type or breaks `min <=
  defaultRequest <= default <= max`. The namespace is then left with the old object, or with none.

  An OSC quota request needs a `reason`, and each value must be above the current limit.
examples:
  - fails: a misspelt key
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard:
          request.cpu: 4  # here
  - passes: the key as Kubernetes spells it
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard:
          requests.cpu: 4
