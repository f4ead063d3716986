apiVersion: fn.kpt.dev/v1alpha1
kind: ApplySetters
metadata:
  name: setters
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  cloud.zone: east
  size: 250m
  hosts:
  - a,b
  - c
  gateways:
  - edge
  name: shop
schema:
  required:
  - cloud.zone
  properties:
    cloud.zone:
      description: Where it runs
      type: string
      maxLength: 10
    size:
      enum:
      - 250m
      - "4"
    hosts:
      type: array
    gateways:
      type: array
    name:
      type: string
