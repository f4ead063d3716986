apiVersion: fn.kpt.dev/v1alpha1
kind: ApplySetters
metadata:
  name: setters
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  env: dev
  replicas: 1
  version: "1.9" # bumped by the release job
  gateways:
  - mesh/public
  # Give the real one when you deploy, as in: krm-setters build . --env SHOP
  db-password: change-me
valuesFrom:
- downwardAPI:
    items:
    - name: proxy-config
      resourceRef: {kind: ConfigMap, name: proxy}
      fieldPath: data
schema:
  properties:
    env: {enum: [dev, staging, prod], description: Where the shop runs}
    replicas: {type: integer, minimum: 1, description: Pods to run}
    version: {type: string, description: The image's tag}
    gateways: {type: array, items: {type: string}, description: Gateways that route to the shop}
