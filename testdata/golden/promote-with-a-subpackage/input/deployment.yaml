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
