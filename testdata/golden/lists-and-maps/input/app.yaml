apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: shop
  labels: # kpt-set: ${labels}
    team: old
spec:
  gateways:
    - edge # kpt-set: ${gateways}
  hosts: # kpt-set: ${hosts}
    - shop.example.com
  exportTo: [ a ] # kpt-set: ${zones}
---
apiVersion: v1
kind: Service
metadata:
  name: shop
spec:
  ports: # kpt-set: ${ports}
  - port:   80 # the public one
    protocol: TCP
    targetPort: 8080
  # Metrics.
  - port: 9090
  type: ClusterIP
