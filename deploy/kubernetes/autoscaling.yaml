apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: worker
spec:
  scaleTargetRef: { name: worker }
  minReplicaCount: 1
  # Past the provider's quota, more workers only add slots that wait.
  maxReplicaCount: 20
  pollingInterval: 15
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: { stabilizationWindowSeconds: 300 }
  triggers:
    - type: metrics-api
      metricType: AverageValue
      metadata:
        url: http://producer.runlease.svc:7420/v1/scale?pool=default
        valueLocation: demand
        # Four fifths of RUNLEASE_CONCURRENCY, so that a new run finds a free slot.
        targetValue: "40"
        authMode: bearer
      authenticationRef: { name: runlease }
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: runlease
spec:
  secretTargetRef:
    - { parameter: token, name: runlease-read-key, key: metrics-key }
