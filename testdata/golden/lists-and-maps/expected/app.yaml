apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: shop
  labels: # kpt-set: ${labels}
    tier: "1"
    team: shop
spec:
  gateways: # kpt-set: ${gateways}
    - mesh/public
    # Only until the move is done.
    - mesh/legacy
  hosts: [] # kpt-set: ${hosts}
  exportTo: [east, west] # kpt-set: ${zones}
---
apiVersion: v1
kind: Service
metadata:
  name: shop
spec:
  ports: # kpt-set: ${ports}
  - port:   80 # the public one
    protocol: TCP
    targetPort: 8081
  - port: 53
    protocol: UDP
  type: ClusterIP
