apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: postgres
  namespace: shop-dev # kpt-set: ${namespace}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 10Gi # kpt-set: ${storage}
