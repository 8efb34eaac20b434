apiVersion: apps/v1
kind: Deployment
metadata:
  name: producer
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0 }
  selector:
    matchLabels: { app: runlease-producer }
  template:
    metadata:
      labels: { app: runlease-producer }
    spec:
      terminationGracePeriodSeconds: 40
      # Otherwise a service named runlease would set RUNLEASE_PORT.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: producer
          image: runlease
          args: [serve]
          envFrom:
            - secretRef: { name: runlease }
            - secretRef: { name: runlease-producer }
          ports:
            - { name: http, containerPort: 7420 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            # Requests keep arriving for a moment after a pod is taken out of its service.
            preStop:
              exec: { command: [sleep, "5"] }
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
---
apiVersion: v1
kind: Service
metadata:
  name: producer
spec:
  selector: { app: runlease-producer }
  ports:
    - { name: http, port: 7420, targetPort: http }
---
# Names each pod, for Prometheus.
apiVersion: v1
kind: Service
metadata:
  name: producers
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: { app: runlease-producer }
  ports:
    - { name: http, port: 7420, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: producer
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: runlease-producer }
