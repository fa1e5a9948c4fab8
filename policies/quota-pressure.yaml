id: quota-pressure
severity: warning
summary: Workloads cannot scale to their maximum within a cap.
# Raised in linter/quota_lint/checks/sizing.py
check: quota_pressure
help: |
  Full scale is every pool at `maxWorkers`, every autoscaler at its maximum, each Job at its parallelism, and one
  run of each CronJob. Over a cap, scaling stops short with no error where anyone looks: jobs queue, and replicas
  stay missing.

  Raise the cap, or lower the maximum to what fits. If the peaks never coincide, suppress the finding and say so.

  A generated ConfigMap or Secret gets a new name with each change. Under a Flux Kustomization with `prune: false`
  the old ones pile up, which is reported once the cap has room for fewer than 20 more.
examples:
  - fails: an autoscaler that may reach 20 pods
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard:
          pods: 10  # here
      ---
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 2
        template:
          spec:
            containers: [{name: app}]
      ---
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: web}
      spec:
        scaleTargetRef: {kind: Deployment, name: web}
        maxReplicas: 20
  - passes: one that stops at 8
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard:
          pods: 10
      ---
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 2
        template:
          spec:
            containers: [{name: app}]
      ---
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: web}
      spec:
        scaleTargetRef: {kind: Deployment, name: web}
        maxReplicas: 8
