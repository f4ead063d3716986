# The same value gets the type of each field that it reaches.

apiVersion: apps/v1
kind: Deployment
metadata:
    name: shop
    labels:
        version: latest     # kpt-set: ${version}
spec:
    replicas: "1"           # kpt-set: ${replicas}
    paused: true            # kpt-set: ${debug}
    template:
        spec:
            containers:
                -   name: shop
                    image: 'registry.example.com:5000/shop:latest' # kpt-set: ${image}:${version}
                    env:
                        -   name: DEBUG
                            value: maybe # kpt-set: ${debug}
                        -   name: UMASK
                            value: none # kpt-set: ${mode}  # as the shell spells it
                        -   name: PORT
                            value: http # kpt-set: ${port}
                    readinessProbe:
                        httpGet:
                            port: http # kpt-set: ${port}
                    resources:
                        limits:
                            cpu: "1" # kpt-set: ${cpu}
            volumes:
                -   name: scripts
                    configMap: {name: scripts,   defaultMode: 420, # kpt-set: ${mode}
                        optional: true}
