apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
  namespace: shop-dev # kpt-set: shop-${env}
  labels:
    app.kubernetes.io/version: "1.9" # kpt-set: ${version}
spec:
  replicas: 1 # kpt-set: ${replicas}
  selector:
    matchLabels:
      app: shop
  template:
    metadata:
      labels:
        app: shop
      annotations:
        checksum/proxy: 3fa2fdb561c20e66b81a09ad400fa7aeb93e9682a2c61f38e1a57398f9a296db # kpt-set: ${proxy-config|sha256}
    spec:
      containers:
      - name: shop
        image: registry.example.com:5000/shop:1.9 # kpt-set: registry.example.com:5000/shop:${version}
        env:
        # The database is in the same namespace.
        - name: DATABASE_HOST
          value: postgres.shop-dev.svc # kpt-set: postgres.shop-${env}.svc
        ports:
        - containerPort: 8080
