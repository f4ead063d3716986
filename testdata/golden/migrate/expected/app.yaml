apiVersion: example.com/v1
kind: Shop
metadata:
  name: shop # kpt-set: ${name}
spec:
  zone: west # kpt-set: ${cloud.zone}
  url: https://api.east.test/ # kpt-set: https://api.${cloud.zone}.test/
  cpu: 250m # kpt-set: ${size}
  hosts: # kpt-set: ${hosts}
  - a,b
  - c
  gateways: # kpt-set: ${gateways}
  - edge
  owner: nobody # {"$kpt-set":"owner"}
  image: shop:1 # {"$imagepolicy": "flux-system:shop"}
