# Two replicas over a PostgreSQL of yours, whose URL is in the Secret `ptosim`.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ptosim
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: ptosim}
  template:
    metadata:
      labels: {app.kubernetes.io/name: ptosim}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # they would be PTOSIM_* variables
      terminationGracePeriodSeconds: 45 # the pause below, then 30 for calls in flight
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: ptosim}
      containers:
        - name: ptosim
          image: ptosim
          env:
            - name: PTOSIM_STORE
              valueFrom:
                secretKeyRef: {name: ptosim, key: store}
          ports:
            - {name: http, containerPort: 8080}
            - {name: grpc, containerPort: 50051}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          # Not /readyz: a restart does not mend the database.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          # It passes on a full disk, where sessions can still be read and deleted.
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            preStop: # calls keep coming until every node has heard that this pod is going
              exec: {command: [sleep, "5"]}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 4Gi} # the cache, two large calls, and the requests of several owners
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/ptosim}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: state, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: ptosim
spec:
  selector: {app.kubernetes.io/name: ptosim}
  ports:
    - {name: http, port: 8080, targetPort: http}
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ptosim
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: ptosim}
