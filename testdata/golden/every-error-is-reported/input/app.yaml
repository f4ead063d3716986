apiVersion: apps/v1
kind: Deployment
metadata:
  name: my-app-us-east1 # kpt-set: ${app}-${region}
  labels:
    colour: blue # kpt-set: ${colour}
    tag: "1" # kpt-set: ${tag}
    team: a # kpt-set: ${team
spec:
  replicas: 1 # kpt-set: ${replicas}
