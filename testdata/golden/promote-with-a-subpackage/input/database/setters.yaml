apiVersion: v1
kind: ConfigMap
metadata:
  name: database-setters
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  namespace: shop-dev # kpt-set: shop-${env}
  storage: 10Gi
