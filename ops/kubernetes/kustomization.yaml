# Name your image and brokers here, and the brokers again in scaling.yaml. Then:
# kubectl apply -k ops/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployment.yaml, scaling.yaml]
images:
  - name: nivaradi
    newName: nivaradi
    newTag: 0.2.0
configMapGenerator:
  - name: nivaradi
    literals:
      - NIVARADI_KAFKA__BOOTSTRAP_SERVERS=kafka.default.svc:9092
