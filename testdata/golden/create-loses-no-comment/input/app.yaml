apiVersion: example.com/v1
kind: Store
metadata:
  name: shop # as the DNS knows it
  labels: {app: shop}
spec:
  image: example.com/shop:1.21 # kpt-set: ${registry}/shop:1.21
  sidecar: workshop:1.21.3
  zones:
  - east
  - west
  backupZones: [west, east]
