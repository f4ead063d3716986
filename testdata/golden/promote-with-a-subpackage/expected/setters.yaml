apiVersion: fn.kpt.dev/v1alpha1
kind: ApplySetters
metadata:
  name: setters
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  env: prod
  replicas: 1
  version: "1.10" # bumped by the release job
  gateways:
  - mesh/public
  - mesh/internal
schema:
  properties:
    env: {enum: [dev, staging, prod], description: Where the shop runs}
    replicas: {type: integer, minimum: 1, description: Pods to run}
    version: {type: string, description: The image's tag}
    gateways: {type: array, items: {type: string}, description: Gateways that route to the shop}
