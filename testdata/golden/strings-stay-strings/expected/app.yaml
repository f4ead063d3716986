# The same value gets the type of each field that it reaches.

apiVersion: apps/v1
kind: Deployment
metadata:
    name: shop
    labels:
        version: "1.10"     # kpt-set: ${version}
spec:
    replicas: 3           # kpt-set: ${replicas}
    paused: false            # kpt-set: ${debug}
    template:
        spec:
            containers:
                -   name: shop
                    image: 'registry.example.com:5000/shop:1.10' # kpt-set: ${image}:${version}
                    env:
                        -   name: DEBUG
                            value: "no" # kpt-set: ${debug}
                        -   name: UMASK
                            value: "0755" # kpt-set: ${mode}  # as the shell spells it
                        -   name: PORT
                            value: "8080" # kpt-set: ${port}
                    readinessProbe:
                        httpGet:
                            port: 8080 # kpt-set: ${port}
                    resources:
                        limits:
                            cpu: "0.5" # kpt-set: ${cpu}
            volumes:
                -   name: scripts
                    configMap: {name: scripts,   defaultMode: 0755, # kpt-set: ${mode}
                        optional: true}
