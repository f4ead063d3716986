apiVersion: v1
kind: ConfigMap
metadata:
  name: setters
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  app: shop
  tag: "1.21"
  zones: |
    - east
    - west
