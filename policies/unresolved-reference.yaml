id: unresolved-reference
severity: warning
summary: A template, gateway, proxy, class or instance type is not found.
# Raised in linter/quota_lint/workloads/context.py
# Raised in linter/quota_lint/workloads/gateway/references.py
# Raised in linter/quota_lint/workloads/kairon/kinds.py
# Raised in linter/quota_lint/workloads/shapes.py
check: verdicts
help: |
  A RunnerSet whose gateway, template or proxy is missing starts no workers, and a Machine whose instance type is
  missing is never created. What they would use is not counted.

  For a RuntimeClass or PriorityClass, which the platform often installs, this is only a note. So it is when a
  definition is borrowed from elsewhere in the repository.
examples:
  - fails: a template that is not there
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
        templateRef: {name: default}  # here
        maxWorkers: 4
  - passes: the template is deployed too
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
            containers: [{name: runner}]
