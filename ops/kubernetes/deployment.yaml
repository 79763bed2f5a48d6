apiVersion: apps/v1
kind: Deployment
metadata:
  name: nivaradi
spec:
  # No `replicas`: each apply would undo the scaler's work.
  selector:
    matchLabels:
      app.kubernetes.io/name: nivaradi
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nivaradi
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8000"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The pause before SIGTERM, the 25 s that connectors have to finish, and a margin.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: nivaradi
          image: nivaradi
          ports:
            - name: http
              containerPort: 8000
          envFrom:
            - configMapRef:
                name: nivaradi
            # For NIVARADI_WEB__TOKEN and NIVARADI_KAFKA__PASSWORD.
            - secretRef:
                name: nivaradi
                optional: true
          env:
            # A pod sees all of its node's cores, whatever it asked for.
            - name: NIVARADI_ENGINE__WORKERS
              valueFrom:
                resourceFieldRef:
                  resource: requests.cpu
          resources:
            requests:
              cpu: "2"
              memory: 2Gi
            limits:
              memory: 2Gi
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          # Not /readyz: a restart does not bring a lost broker back.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Time for the Service to stop sending requests here.
            preStop:
              exec:
                command: [sleep, "5"]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: tmp
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: nivaradi
  labels:
    app.kubernetes.io/name: nivaradi
spec:
  selector:
    app.kubernetes.io/name: nivaradi
  ports:
    - { name: http, port: 8000, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nivaradi
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: nivaradi
