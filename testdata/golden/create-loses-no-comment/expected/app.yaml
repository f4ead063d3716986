apiVersion: example.com/v1
kind: Store
metadata:
  # as the DNS knows it
  name: shop # kpt-set: ${app}
  labels: {app: shop}
spec:
  image: example.com/shop:1.21 # kpt-set: ${registry}/${app}:${tag}
  sidecar: workshop:1.21.3
  zones: # kpt-set: ${zones}
  - east
  - west
  backupZones: [west, east]
