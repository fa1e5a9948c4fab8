id: sizing-profile-conflict
severity: error
summary: A gateway sizing profile removes a value that a quota makes mandatory.
# Raised in linter/quota_lint/quotas/kubernetes/mandatory.py
check: verdicts
help: |
  `Throughput` removes each worker's CPU limit once it has 20 samples. Under a quota on `limits.cpu` the pool works
  for 20 jobs, and then every worker is refused. `NodeShare` on a runner with no resources turns off the gateway's
  own defaults, with the same result from the start.

  Drop the key from the quota, add a LimitRange default, or choose another profile.
examples:
  - fails: Throughput under a cap on CPU limits
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard:
          limits.cpu: 50
      ---
      apiVersion: actions-gateway.com/v2beta1
      kind: ActionsGateway
      metadata: {name: gateway}
      ---
      apiVersion: actions-gateway.com/v2beta1
      kind: RunnerTemplate
      metadata: {name: default}
      spec:
        podTemplate:
          spec:
            containers: [{name: runner}]
      ---
      apiVersion: actions-gateway.com/v2beta1
      kind: RunnerSet
      metadata: {name: builds}
      spec:
        gatewayRef: {name: gateway}
        templateRef: {name: default}
        maxWorkers: 4
        sizing: {profile: Throughput}  # here
  - passes: Throughput under a cap on CPU requests
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard:
          requests.cpu: 50
      ---
      apiVersion: actions-gateway.com/v2beta1
      kind: ActionsGateway
      metadata: {name: gateway}
      ---
      apiVersion: actions-gateway.com/v2beta1
      kind: RunnerTemplate
      metadata: {name: default}
      spec:
        podTemplate:
          spec:
            containers: [{name: runner}]
      ---
      apiVersion: actions-gateway.com/v2beta1
      kind: RunnerSet
      metadata: {name: builds}
      spec:
        gatewayRef: {name: gateway}
        templateRef: {name: default}
        maxWorkers: 4
        sizing: {profile: Throughput}
