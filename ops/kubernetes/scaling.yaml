# Needs KEDA. It reads the group's lag from the brokers, so it sees a backlog that no pod holds.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: nivaradi
spec:
  scaleTargetRef:
    name: nivaradi
  minReplicaCount: 1
  # KEDA also stops at one pod for each partition.
  maxReplicaCount: 12
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # Lag is near zero whenever the pods keep up, so let them go one at a time.
        scaleDown:
          stabilizationWindowSeconds: 600
          policies:
            - { type: Pods, value: 1, periodSeconds: 120 }
  triggers:
    - type: kafka
      metadata:
        # With its namespace, since KEDA runs in another.
        bootstrapServers: kafka.default.svc:9092
        consumerGroup: nivaradi
        topic: comments
        offsetResetPolicy: earliest
        # Records waiting for each pod.
        lagThreshold: "10000"
