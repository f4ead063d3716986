apiVersion: fn.kpt.dev/v1alpha1
kind: ApplySetters
metadata:
  name: setters
data:
  gateways:
  - mesh/public
  # Only until the move is done.
  - mesh/legacy
  hosts: []
  zones: [east, west]
  labels: {tier: 1, team: shop}
add:
  ports:
  - {port: 80, targetPort: 8081}
  - {port: 53, protocol: UDP}
remove:
  ports: [9090]
