apiVersion: apps/v1
kind: Deployment
metadata:
  name: fovea
spec:
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  minReadySeconds: 10
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      # The sleep below, FOVEA_GRACE_SECONDS, and time to close.
      terminationGracePeriodSeconds: 35
      automountServiceAccountToken: false
      # Else the Service would set variables that start with FOVEA_, which are read as flags.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: fovea}
      containers:
        - name: fovea
          image: fovea
          envFrom:
            - configMapRef: {name: fovea}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9464}
          # The number of workers follows the CPU limit.
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          # Over HTTP, since the kubelet's gRPC probe has no TLS. None depends on the database: streams go on without it.
          startupProbe:
            httpGet: {path: /ready, port: metrics}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /ready, port: metrics}
            periodSeconds: 3
            timeoutSeconds: 3
          # Not /ready: a replica that is short of descriptors still serves its streams, and recovers by itself.
          livenessProbe:
            httpGet: {path: /live, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          # Balancers hear that the pod is going before it refuses calls.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: secrets, mountPath: /etc/fovea, readOnly: true}
      volumes:
        - name: secrets
          secret: {secretName: fovea, defaultMode: 288}  # 0440
