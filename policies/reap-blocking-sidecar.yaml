id: reap-blocking-sidecar
severity: warning
summary: A gateway worker has a sidecar that is a regular container.
# Raised in linter/quota_lint/workloads/gateway/kinds.py
check: verdicts
help: |
  A worker pod finishes only when all its regular containers have exited. One that outlives the runner keeps the
  pod, its slot and its share of the quota.

  Make it a native sidecar: an init container with `restartPolicy: Always`. If it does exit by itself, name it in
  the template's `actions-gateway.com/self-exiting-sidecars` annotation.
examples:
  - fails: Docker as a regular container
    manifests: |
      apiVersion: actions-gateway.com/v2beta1
      kind: ActionsGateway
      metadata: {name: gateway}
      ---
      apiVersion: actions-gateway.com/v2beta1
      kind: RunnerSet
      metadata: {name: builds}
      spec:
        gatewayRef: {name: gateway}
        templateRef: {name: default}
        maxWorkers: 4
      ---
      apiVersion: actions-gateway.com/v2beta1
      kind: RunnerTemplate
      metadata: {name: default}
      spec:
        podTemplate:
          spec:
            containers:
              - name: runner
              - name: dind  # here
  - passes: Docker as a native sidecar
    manifests: |
      apiVersion: actions-gateway.com/v2beta1
      kind: ActionsGateway
      metadata: {name: gateway}
      ---
      apiVersion: actions-gateway.com/v2beta1
      kind: RunnerSet
      metadata: {name: builds}
      spec:
        gatewayRef: {name: gateway}
        templateRef: {name: default}
        maxWorkers: 4
      ---
      apiVersion: actions-gateway.com/v2beta1
      kind: RunnerTemplate
      metadata: {name: default}
      spec:
        podTemplate:
          spec:
            initContainers: [{name: dind, restartPolicy: Always}]
            containers: [{name: runner}]
