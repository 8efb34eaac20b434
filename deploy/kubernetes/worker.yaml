apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  # The autoscaler sets the replicas.
  strategy:
    rollingUpdate: { maxUnavailable: 0 }
  selector:
    matchLabels: { app: runlease-worker }
  template:
    metadata:
      labels: { app: runlease-worker }
    spec:
      # Keep it above RUNLEASE_DRAIN_MS, or a worker is killed in the middle of a tool.
      terminationGracePeriodSeconds: 130
      # Otherwise a service named runlease would set RUNLEASE_PORT.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: runlease
          args: [worker]
          envFrom:
            - secretRef: { name: runlease }
            - secretRef: { name: runlease-worker }
          ports:
            - { name: http, containerPort: 7421 }
          env:
            - { name: RUNLEASE_POOL, value: default }
            - { name: RUNLEASE_CONCURRENCY, value: "50" }
            - { name: RUNLEASE_DRAIN_MS, value: "120000" }
          # A worker listens once its MCP servers have started.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 90
          # Not /readyz: a restart mends neither Redis nor a refused key, and it interrupts tools.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
---
# Names each pod, for Prometheus. An unready worker is the one that most needs watching.
apiVersion: v1
kind: Service
metadata:
  name: workers
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: { app: runlease-worker }
  ports:
    - { name: http, port: 7421, targetPort: http }
