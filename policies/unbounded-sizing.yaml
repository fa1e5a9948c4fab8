id: unbounded-sizing
severity: warning
summary: A measured sizing profile has no upper clamp under a compute quota.
# Raised in linter/quota_lint/checks/profiles.py
check: unbounded_sizing
help: |
  The gateway's `Binpack` and `Throughput` profiles size workers by what they are seen to use. Without `maxRequests`
  they can grow past the template, so no quota can be shown to hold them.

  Set `sizing.maxRequests` for cpu and memory.
examples:
  - fails: Binpack with no clamp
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
        sizing: {profile: Binpack}  # here
  - passes: Binpack with a clamp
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
        sizing:
          profile: Binpack
          maxRequests: {cpu: 4, memory: 8Gi}
