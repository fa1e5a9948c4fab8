# Custom kinds that run no pod and claim no storage. One that is neither here nor defined makes its namespace partial.
# A definition wins over a pattern here. List a whole group only if none of its kinds can start a pod.

# Names that mean the same in every product.
group: "*"
kind:
  - "*NetworkPolicy"
  - "*TrafficPolicy"
  - "*PolicyException"
  - "*PolicyReport"
  - "*Issuer"
  - "*NodeClass"
  - "*ProviderConfig"
  - "*Route"
  - "*RoleBinding"
  - PodMonitor
  - PrometheusRule
  - ServiceMonitor
makes: []
---
# Kubernetes, and its own projects.
group:
  - admissionregistration.k8s.io
  - apiextensions.k8s.io
  - apiregistration.k8s.io
  - audit.k8s.io
  - authentication.k8s.io
  - authorization.k8s.io
  - autoscaling.k8s.io
  - certificates.k8s.io
  - coordination.k8s.io
  - discovery.k8s.io
  - events.k8s.io
  - externaldns.k8s.io
  - flowcontrol.apiserver.k8s.io
  - metrics.k8s.io
  - node.k8s.io
  - rbac.authorization.k8s.io
  - resource.k8s.io
  - scheduling.k8s.io
  - storagemigration.k8s.io
  - "*.config.k8s.io"
  - "*networking.k8s.io"
  - "*storage.k8s.io"
  - "*networking.x-k8s.io"
  - "*cluster.x-k8s.io"
  - hnc.x-k8s.io
  - kueue.x-k8s.io
  - nfd.k8s-sigs.io
  - secrets-store.csi.x-k8s.io
  - security-profiles-operator.x-k8s.io
  - wgpolicyk8s.io
kind: "*"
makes: []
---
group:
  # Delivery. What a deployer deploys is followed from it.
  - "*.toolkit.fluxcd.io"
  - source.extensions.fluxcd.io
  - argocd-image-updater.argoproj.io
  - kargo.akuity.io
  # Policy and tenancy
  - "*kyverno.io"
  - "*.gatekeeper.sh"
  - capsule.clastix.io
  - kubescape.io
  - "*.kubescape.io"
  - aquasecurity.github.io
  - policy.sigstore.dev
  - rbacmanager.reactiveops.io
  - scheduling.volcano.sh
  # Secrets and certificates
  - "*cert-manager.io"
  - "*external-secrets.io"
  - bitnami.com
  - isindir.github.com
  - kubernetes-client.io
  - onepassword.com
  - secretgen.carvel.dev
  - secretgen.k14s.io
  - secretgenerator.mittwald.de
  - secrets.doppler.com
  - secrets.hashicorp.com
  - secrets.infisical.com
  - spv.no
  - spire.spiffe.io
  # Networks, ingress and meshes
  - "*cilium.io"
  - "*projectcalico.org"
  - apisix.apache.org
  - appmesh.k8s.aws
  - configuration.konghq.com
  - consul.hashicorp.com
  - extensions.istio.io
  - gateway.envoyproxy.io
  - getambassador.io
  - k8s.cni.cncf.io
  - k8s.nginx.org
  - gateway.nginx.org
  - k8s.ovn.org
  - linkerd.io
  - policy.linkerd.io
  - "*.openservicemesh.io"
  - networking.istio.io
  - security.istio.io
  - telemetry.istio.io
  - "*.smi-spec.io"
  - traefik.containo.us
  - traefik.io
  # Clouds, whose resources run outside the cluster
  - "*.azure.com"
  - "*.cnrm.cloud.google.com"
  - "*.services.k8s.aws"
  - "*.upbound.io"
  - "*aws.crossplane.io"
  - "*azure.crossplane.io"
  - "*gcp.crossplane.io"
  - "*keycloak.crossplane.io"
  - "*sql.crossplane.io"
  - "*gardener.cloud"
  - aadpodidentity.k8s.io
  - apiextensions.crossplane.io
  - appgw.ingress.azure.io
  - azmonitoring.coreos.com
  - cloud.google.com
  - crd.k8s.amazonaws.com
  - eks.amazonaws.com
  - elbv2.k8s.aws
  - gardener.osc.t-systems.com
  - karpenter.k8s.aws
  - karpenter.sh
  - monitoring.googleapis.com
  - networking.gke.io
  - objectbucket.io
  - vpcresources.k8s.aws
  # Monitoring and backups
  - observability.giantswarm.io
  - openslo.com
  - pyrra.dev
  - sloth.slok.dev
  - velero.io
  # Virtual machines
  - "*kairon.zyvor.dev"
  - instancetype.kubevirt.io
  - migrations.kubevirt.io
  # OpenShift
  - authorization.openshift.io
  - autoscaling.openshift.io
  - config.openshift.io
  - console.openshift.io
  - helm.openshift.io
  - image.openshift.io
  - machine.openshift.io
  - machineconfiguration.openshift.io
  - network.openshift.io
  - oauth.openshift.io
  - project.openshift.io
  - quota.openshift.io
  - security.openshift.io
  - tuned.openshift.io
  - user.openshift.io
  # The files of local tools, which are never applied
  - backstage.io
  - eksctl.io
  - k3d.io
  - kind.x-k8s.io
  - kubeadm.k8s.io
  - ksail.io
  - kuttl.dev
  - meta.pkg.crossplane.io
  - talos.dev
  - viaduct.ai
kind: "*"
makes: []
---
group: acid.zalan.do
kind: [OperatorConfiguration, PostgresTeam]
makes: []
---
group: actions-gateway.com
kind: [PriorityClassAllowlist, RunnerTemplate]
makes: []
---
group: appstudio.redhat.com
kind: [EnterpriseContractPolicy, ReleasePlan, ReleasePlanAdmission, ReleaseServiceConfig]
makes: []
---
group: argoproj.io
kind: [Application, ApplicationSet, AppProject, ClusterWorkflowTemplate, NotificationsConfiguration]
makes: []
---
group: barmancloud.cnpg.io
kind: ObjectStore
makes: []
---
group: caching.internal.knative.dev
kind: Image
makes: []
---
group: ceph.rook.io
kind:
  [CephBlockPool, CephBucketNotification, CephBucketTopic, CephClient, CephFilesystemSubVolumeGroup,
   CephObjectStoreUser]
makes: []
---
group: dapr.io
kind: [Component, Configuration, HTTPEndpoint, Resiliency, Subscription]
makes: []
---
group: datadoghq.com
kind: [DatadogDashboard, DatadogMetric, DatadogMonitor, DatadogSLO]
makes: []
---
group: eventing.knative.dev
kind: [EventType, Trigger]
makes: []
---
group: flagger.app
kind: [AlertProvider, MetricTemplate]
makes: []
---
group: fluxcd.controlplane.io
kind: [FluxReport, ResourceSet, ResourceSetInputProvider]
makes: []
---
group: [grafana.integreatly.org, integreatly.org]
kind:
  [GrafanaAlertRuleGroup, GrafanaContactPoint, GrafanaDashboard, GrafanaDatasource, GrafanaDataSource, GrafanaFolder,
   GrafanaLibraryPanel, GrafanaManifest, GrafanaMuteTiming, GrafanaNotificationChannel, GrafanaNotificationPolicy,
   GrafanaNotificationTemplate, GrafanaServiceAccount]
makes: []
---
group: helm.cattle.io
kind: [HelmChart, HelmChartConfig]
makes: []
---
group: jetstream.nats.io
kind: [Account, Consumer, KeyValue, ObjectStore, Stream]
makes: []
---
group: k8s.mariadb.com
kind: [Connection, Database, ExternalMariaDB, Grant, User]
makes: []
---
group: kafka.strimzi.io
kind: [KafkaConnector, KafkaRebalance, KafkaTopic, KafkaUser]
makes: []
---
group: keda.sh
kind: [ClusterTriggerAuthentication, TriggerAuthentication]
makes: []
---
group: [keycloak.org, v1.edp.epam.com]
kind:
  [KeycloakClient, KeycloakClientScope, KeycloakRealm, KeycloakRealmGroup, KeycloakRealmRole, KeycloakRealmUser,
   KeycloakUser]
makes: []
---
group: kubearchive.org
kind: [ClusterKubeArchiveConfig, ClusterVacuumConfig, KubeArchiveConfig]
makes: []
---
group: kubeflow.org
kind: PodDefault
makes: []
---
group: kuma.io
kind:
  [Mesh, MeshAccessLog, MeshCircuitBreaker, MeshFaultInjection, MeshGateway, MeshHealthCheck, MeshMetric,
   MeshRateLimit, MeshRetry, MeshTimeout, MeshTrace, MeshTrafficPermission, TrafficPermission]
makes: []
---
group: logging.banzaicloud.io
kind: [ClusterFlow, ClusterOutput, Flow, Output]
makes: []
---
group: loki.grafana.com
kind: [AlertingRule, RecordingRule, RulerConfig]
makes: []
---
group: longhorn.io
kind: [BackupTarget, Node, Setting, Volume]
makes: []
---
group: metallb.io
kind: [AddressPool, BFDProfile, BGPAdvertisement, BGPPeer, Community, IPAddressPool, L2Advertisement]
makes: []
---
group: [monitoring.coreos.com, monitoring.rhobs]
kind: [AlertmanagerConfig, Probe, ScrapeConfig]
makes: []
---
group: monitoring.grafana.com
kind: PodLogs
makes: []
---
group: networking.internal.knative.dev
kind: [Certificate, ClusterDomainClaim]
makes: []
---
group: opentelemetry.io
kind: Instrumentation
makes: []
---
group: operator.victoriametrics.com
kind:
  [VMAlertmanagerConfig, VMNodeScrape, VMPodScrape, VMProbe, VMRule, VMScrapeConfig, VMServiceScrape, VMStaticScrape,
   VMUser]
makes: []
---
group: operators.coreos.com
kind: [OLMConfig, OperatorCondition, OperatorGroup]
makes: []
---
group: pipelinesascode.tekton.dev
kind: Repository
makes: []
---
group: pkg.crossplane.io
kind: [ControllerConfig, DeploymentRuntimeConfig, ImageConfig]
makes: []
---
group: postgresql.cnpg.io
kind: [Backup, ClusterImageCatalog, Database, DatabaseRole, ImageCatalog, Publication, ScheduledBackup, Subscription]
makes: []
---
group: projectcontour.io
kind: [ExtensionService, HTTPProxy, TLSCertificateDelegation]
makes: []
---
group: rabbitmq.com
kind:
  [Binding, Exchange, Federation, OperatorPolicy, Permission, Policy, Queue, SchemaReplication, Shovel, SuperStream,
   TopicPermission, User, Vhost]
makes: []
---
group: serving.knative.dev
kind: DomainMapping
makes: []
---
group: serving.kserve.io
kind: [ClusterStorageContainer, LLMInferenceServiceConfig, ServingRuntime, TrainedModel]
makes: []
---
group: stackconfigpolicy.k8s.elastic.co
kind: StackConfigPolicy
makes: []
---
group: sts.min.io
kind: PolicyBinding
makes: []
---
group: tekton.dev
kind: [ClusterTask, StepAction, VerificationPolicy]
makes: []
---
group: trainer.kubeflow.org
kind: TrainingRuntime
makes: []
---
group: triggers.tekton.dev
kind: [ClusterInterceptor, ClusterTriggerBinding, Interceptor, Trigger, TriggerBinding]
makes: []
