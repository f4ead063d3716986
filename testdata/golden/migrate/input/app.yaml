apiVersion: example.com/v1
kind: Shop
metadata:
  name: shop # {"type":"string","x-kustomize":{"setter":{"name":"name","value":"shop"}}}
spec:
  zone: west # {"$ref":"#/definitions/io.k8s.cli.setters.cloud.zone"}
  # {"$openapi": "url"}
  url: https://api.east.test/
  cpu: 250m # {"$kpt-set":"size"}
  hosts: # {"$kpt-set":"hosts"}
  - a,b
  - c
  gateways:
  - edge # {"$kpt-set":"gateways"}
  owner: nobody # {"$kpt-set":"owner"}
  image: shop:1 # {"$imagepolicy": "flux-system:shop"}
